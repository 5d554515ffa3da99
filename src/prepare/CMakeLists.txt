joinsim_library(prepare USES core function conf plan sql plan_text scenario planner profile data measure)
