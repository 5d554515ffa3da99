# Always defined, so that the linter sees it. tools/fuzz builds it with clang and libFuzzer.
add_executable(fuzz_parsers parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE joinsim_data joinsim_eventlog joinsim_plan_text joinsim_scenario joinsim_sql)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
