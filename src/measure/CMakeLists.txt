joinsim_library(measure USES core scenario data store)
