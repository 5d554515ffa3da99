joinsim_test(store)
