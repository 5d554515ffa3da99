joinsim_library(sql USES core plan)
