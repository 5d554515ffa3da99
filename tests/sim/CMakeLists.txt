joinsim_test(sim advise exec)
