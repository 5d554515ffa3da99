joinsim_test(plan_text prepare)
