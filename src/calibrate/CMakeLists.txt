joinsim_library(calibrate USES core conf plan scenario model sim eventlog prepare advise)
