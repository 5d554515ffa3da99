joinsim_library(calibrate USES core conf plan plan_text scenario model sim eventlog prepare advise)
