joinsim_library(cli
  USES core conf plan scenario model sim data exec prepare advise calibrate eventlog export report
  LINKS Boost::program_options)
target_compile_definitions(joinsim_cli PRIVATE JOINSIM_VERSION="${PROJECT_VERSION}")

# Every scenario is built in, as one {"name", "text"} pair.
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.json)
set(examples "")
foreach(scenario ${scenarios})
  get_filename_component(example ${scenario} NAME_WLE)
  joinsim_embed(cli ${scenario} example_${example}.inc)
  string(APPEND examples "{\"${example}\",\n#include \"example_${example}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/examples.inc CONTENT "@examples@" @ONLY)
target_include_directories(joinsim_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)

add_executable(joinsim main.cpp)
target_link_libraries(joinsim PRIVATE joinsim_cli)
set_target_properties(joinsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
