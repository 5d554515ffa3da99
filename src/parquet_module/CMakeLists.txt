# The library is only the interface. The code behind it is a module of its own, which is loaded when it is first needed.
add_library(joinsim_parquet_module INTERFACE)
if(NOT JOINSIM_ARROW)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(joinsim_parquet MODULE ${sources})
target_include_directories(joinsim_parquet PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(joinsim_parquet SYSTEM PRIVATE ${JOINSIM_ARROW}/include)
target_link_libraries(joinsim_parquet PRIVATE ${ARROW_LIBRARIES})
set_target_properties(joinsim_parquet PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# It finds Arrow's libraries beside itself, here as it will once installed.
set_target_properties(joinsim_parquet PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${JOINSIM_MODULES} INSTALL_RPATH ${JOINSIM_ORIGIN}
                                                 BUILD_WITH_INSTALL_RPATH ON)
file(MAKE_DIRECTORY ${JOINSIM_MODULES})
foreach(library ${ARROW_LIBRARIES})
  get_filename_component(name ${library} NAME)
  file(CREATE_LINK ${library} ${JOINSIM_MODULES}/${name} SYMBOLIC)
endforeach()
add_dependencies(joinsim_parquet_module joinsim_parquet)
