joinsim_test(rephrase advise exec)
