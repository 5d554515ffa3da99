joinsim_library(rephrase USES core function conf plan sql scenario profile prepare)
