joinsim_library(profile USES core function plan scenario LINKS Boost::headers)
