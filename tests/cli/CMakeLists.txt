joinsim_test(cli)
add_dependencies(test_cli joinsim)
target_compile_definitions(test_cli PRIVATE JOINSIM_BUILD="${PROJECT_BINARY_DIR}")
