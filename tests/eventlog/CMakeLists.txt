joinsim_test(eventlog advise calibrate)
