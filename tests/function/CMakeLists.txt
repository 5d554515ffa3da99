joinsim_test(function prepare exec)
