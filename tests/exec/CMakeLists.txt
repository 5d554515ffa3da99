joinsim_test(exec)
