joinsim_test(sql)
