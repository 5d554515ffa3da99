# The cases have no library of their own.
add_library(joinsim_queries INTERFACE)
joinsim_test(queries advise exec report)
