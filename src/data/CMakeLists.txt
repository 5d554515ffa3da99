joinsim_library(data USES core scenario)
