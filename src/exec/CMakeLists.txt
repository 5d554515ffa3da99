joinsim_library(exec USES data plan)
