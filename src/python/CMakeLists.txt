# The Python package's compiled part. `pip install .` builds it, by way of pyproject.toml.
# (It USES core conf plan plan_text prepare api report cli)
if(NOT SKBUILD)
  return()
endif()

find_package(nanobind CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE joinsim_api joinsim_cli)
target_compile_definitions(_core PRIVATE JOINSIM_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES INSTALL_RPATH ${JOINSIM_ORIGIN}/modules)

install(TARGETS _core DESTINATION joinsim)
if(JOINSIM_ARROW)
  install(TARGETS joinsim_parquet DESTINATION joinsim/modules)
  install(FILES ${ARROW_LIBRARIES} DESTINATION joinsim/modules)
  install(FILES ${ARROW_LICENCES} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/apache-arrow)
endif()
