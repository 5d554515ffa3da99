joinsim_test(advise exec report)
