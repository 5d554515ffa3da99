joinsim_library(exec USES core function plan scenario data profile)
# Vectorised loops make the joins a tenth faster.
target_compile_options(joinsim_exec PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<PLATFORM_ID:Emscripten>>>:-O3>)
