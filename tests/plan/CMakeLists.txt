joinsim_test(plan sql)
