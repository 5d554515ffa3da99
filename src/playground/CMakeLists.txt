# What the page can ask. It is built natively too, for its tests.
joinsim_library(playground USES core conf plan scenario sim prepare exec eventlog advise api report)
if(NOT EMSCRIPTEN)
  return()
endif()

set(JOINSIM_SITE ${PROJECT_BINARY_DIR}/site CACHE PATH "Where the playground's files go")
add_executable(engine main.cpp)
target_link_libraries(engine PRIVATE joinsim_playground embind)
target_link_options(engine PRIVATE --no-entry -Wno-version-check -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0
                    -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=64MB -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=8MB
                    "SHELL:--embed-file /usr/share/zoneinfo" "SHELL:--exclude-file */right/*" "SHELL:--exclude-file */posix/*" "SHELL:--exclude-file *.zi" "SHELL:--exclude-file *.tab" "SHELL:--exclude-file */localtime")
set_target_properties(engine PROPERTIES OUTPUT_NAME joinsim RUNTIME_OUTPUT_DIRECTORY ${JOINSIM_SITE})

file(GLOB pages CONFIGURE_DEPENDS web/*)
add_custom_target(site COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${PROJECT_SOURCE_DIR}/src/report/page.css ${JOINSIM_SITE})
add_dependencies(site engine)
