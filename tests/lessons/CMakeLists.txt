# The lessons have no code of their own.
add_library(joinsim_lessons INTERFACE)
joinsim_test(lessons advise exec)
