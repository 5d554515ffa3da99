# What a build by pip needs before it looks for libraries.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# The module links the same libraries as the program. Hidden names keep the calls between them direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# On Debian and Ubuntu this installs the missing libraries, as tools/run does. Elsewhere it does nothing.
if(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
  execute_process(COMMAND bash -c "source tools/setup.sh && install_build_tools" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()

# The build's own pyarrow gives Arrow's libraries. The wheel carries them, so the user's pyarrow may be any, or none.
if(NOT JOINSIM_ARROW AND NOT WIN32)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
                  OUTPUT_VARIABLE folder COMMAND_ERROR_IS_FATAL ANY)
  set(JOINSIM_ARROW ${folder})
endif()
