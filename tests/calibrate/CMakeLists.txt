joinsim_test(calibrate)
