joinsim_library(planner USES core conf plan)
