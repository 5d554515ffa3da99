joinsim_library(function USES core LINKS Boost::headers)
