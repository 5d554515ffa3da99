joinsim_test(playground)
