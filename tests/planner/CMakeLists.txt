joinsim_test(planner advise exec)
