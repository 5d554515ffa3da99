joinsim_test(data)
