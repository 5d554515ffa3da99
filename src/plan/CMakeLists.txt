joinsim_library(plan USES core function)
