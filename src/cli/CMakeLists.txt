if(EMSCRIPTEN)
  return()
endif()

joinsim_library(cli USES core conf plan api report LINKS Boost::program_options)
target_compile_definitions(joinsim_cli PRIVATE JOINSIM_VERSION="${PROJECT_VERSION}")

add_executable(joinsim main.cpp)
target_link_libraries(joinsim PRIVATE joinsim_cli)
set_target_properties(joinsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
