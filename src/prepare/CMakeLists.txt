joinsim_library(prepare USES core function conf plan sql scenario planner profile data measure)
