joinsim_test(eventlog advise)
