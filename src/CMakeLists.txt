# One library a folder. USES names the folders whose headers it may include; LINKS names outside libraries.
function(joinsim_library name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM ARG_USES PREPEND joinsim_)
  add_library(joinsim_${name} STATIC ${sources})
  target_include_directories(joinsim_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(joinsim_${name} PUBLIC ${ARG_USES} ${ARG_LINKS})
endfunction()

# Builds a file into the library: `#include "<header>"` expands to its text as a string literal.
function(joinsim_embed name file header)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT embedded/${header} CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(joinsim_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${folders})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# The playground's sliders wait for these.
if(EMSCRIPTEN)
  foreach(library joinsim_sim joinsim_profile joinsim_model joinsim_core joinsim_plan lz4)
    target_compile_options(${library} PRIVATE -O2)
  endforeach()
endif()
