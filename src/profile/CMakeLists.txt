joinsim_library(profile USES core plan scenario)
