joinsim_test(advise exec)
