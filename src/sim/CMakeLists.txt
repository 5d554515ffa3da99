joinsim_library(sim USES core conf plan scenario planner profile model LINKS Boost::headers)
