# `cmake --install`, and a Debian package from `cpack`.
include(GNUInstallDirs)

set(manuals ${PROJECT_BINARY_DIR}/manuals)
install(TARGETS joinsim)

# The program looks for its Parquet module in a folder of its own, and the module for Arrow's libraries beside it.
set(modules lib/joinsim)
file(RELATIVE_PATH modules_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${modules})
# The built program has the installed one's path. To leave room for another, CMake would add an empty entry, which means
# the working folder.
set_target_properties(joinsim PROPERTIES INSTALL_RPATH "$ORIGIN/modules;$ORIGIN/${modules_from_program}"
                                         BUILD_WITH_INSTALL_RPATH ON)
if(JOINSIM_ARROW)
  install(TARGETS joinsim_parquet DESTINATION ${modules})
  install(FILES ${ARROW_LIBRARIES} DESTINATION ${modules})
  install(FILES ${ARROW_LICENCES} DESTINATION ${CMAKE_INSTALL_DOCDIR}/apache-arrow)
endif()

install(CODE "
  file(MAKE_DIRECTORY \"${manuals}\")
  execute_process(COMMAND \"$<TARGET_FILE:joinsim>\" manual man COMMAND gzip -9n
                  OUTPUT_FILE \"${manuals}/joinsim.1.gz\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:joinsim>\" manual bash
                  OUTPUT_FILE \"${manuals}/joinsim\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${manuals}/joinsim.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manuals}/joinsim DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY scenarios models DESTINATION ${CMAKE_INSTALL_DATADIR}/joinsim)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The joinsim project")
set(CPACK_PACKAGE_DESCRIPTION
    "From a description of the tables or from an event log, joinsim gives Spark's\nplan, the runtime, any failure, and what to change, with no cluster.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
include(CPack)
