joinsim_library(advise USES core conf plan sql scenario planner profile model sim data measure prepare rephrase)
