joinsim_test(prepare advise exec)
