joinsim_test(measure profile)
