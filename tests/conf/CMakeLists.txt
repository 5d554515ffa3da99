joinsim_test(conf)
