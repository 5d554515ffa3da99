joinsim_library(describe USES core scenario data measure)
