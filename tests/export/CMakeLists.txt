joinsim_test(export advise)
