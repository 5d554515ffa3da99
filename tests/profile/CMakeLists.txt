joinsim_test(profile advise exec)
