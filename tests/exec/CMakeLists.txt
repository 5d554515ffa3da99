joinsim_test(exec advise)
