joinsim_library(core LINKS fmt::fmt FastFloat::fast_float ${CCTZ_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# The macros of windows.h must reach no other file.
set_source_files_properties(platform_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
