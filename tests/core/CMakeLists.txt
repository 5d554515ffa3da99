joinsim_test(core)
