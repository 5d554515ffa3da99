joinsim_test(report)
