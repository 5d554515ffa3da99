joinsim_library(prepare USES core conf plan sql scenario planner profile data)
