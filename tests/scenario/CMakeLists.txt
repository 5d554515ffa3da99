joinsim_test(scenario)
