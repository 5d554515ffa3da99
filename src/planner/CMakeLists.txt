joinsim_library(planner USES core function conf plan)
