joinsim_test(cli)
