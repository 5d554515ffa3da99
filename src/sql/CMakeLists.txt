joinsim_library(sql USES core function plan)
