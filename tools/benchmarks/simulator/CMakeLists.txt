# Built only by `tools/bench sim`, which installs SimGrid.
pkg_check_modules(SIMGRID REQUIRED IMPORTED_TARGET simgrid)
add_executable(bench_sim main.cpp simgrid_peer.cpp)
target_include_directories(bench_sim PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_sim PRIVATE JOINSIM_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(bench_sim PRIVATE joinsim_advise PkgConfig::SIMGRID)
