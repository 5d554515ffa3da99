joinsim_test(model)
