joinsim_test(api)
