joinsim_library(exec USES data plan profile)
# Vectorised loops make the joins a tenth faster.
target_compile_options(joinsim_exec PRIVATE $<$<CONFIG:Release>:-O3>)
