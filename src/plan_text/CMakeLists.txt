joinsim_library(plan_text USES core function plan sql)
