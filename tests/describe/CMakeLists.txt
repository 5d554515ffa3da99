joinsim_test(describe)
