cmake_minimum_required(VERSION 3.22)
project(joinsim VERSION 0.1.0 DESCRIPTION "Predicts what a Spark join will do" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)  # A library need not wait for those that it uses.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
option(CMAKE_UNITY_BUILD "Compile each folder as one file, so that heavy headers are parsed once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
option(JOINSIM_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Werror=switch -Wno-missing-field-initializers $<$<BOOL:${JOINSIM_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # g++ 12 raises it falsely inside std::string
endif()

if(SKBUILD)
  include(tools/wheel.cmake)
endif()

if(EMSCRIPTEN)
  include(tools/browser_libraries.cmake)
else()
  include(tools/libraries.cmake)
endif()

# Parquet is optional. Apache Arrow's makers publish its libraries and headers in the pyarrow wheel.
set(JOINSIM_ARROW "" CACHE PATH "The folder of the pyarrow package; without it, joinsim cannot read Parquet")
if(JOINSIM_ARROW)
  file(GLOB ARROW_LIBRARIES ${JOINSIM_ARROW}/libarrow.so.* ${JOINSIM_ARROW}/libparquet.so.* ${JOINSIM_ARROW}/libarrow.*.dylib
       ${JOINSIM_ARROW}/libparquet.*.dylib)
  file(GLOB ARROW_LICENCES ${JOINSIM_ARROW}-*.dist-info/licenses/*)
  if(NOT ARROW_LIBRARIES)
    message(FATAL_ERROR "JOINSIM_ARROW is ${JOINSIM_ARROW}, which holds no libarrow or libparquet")
  endif()
else()
  message(STATUS "Building without Parquet, since JOINSIM_ARROW is not set")
endif()
set(JOINSIM_ORIGIN $ORIGIN)
if(APPLE)
  set(JOINSIM_ORIGIN @loader_path)
endif()
set(JOINSIM_MODULES ${PROJECT_BINARY_DIR}/modules)
set(CMAKE_BUILD_RPATH ${JOINSIM_MODULES})

add_subdirectory(src)

if(SKBUILD OR EMSCRIPTEN)
  return()
endif()

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(tools/fuzzers EXCLUDE_FROM_ALL)
option(JOINSIM_BENCH_SIM "Add the simulator's benchmark, which needs SimGrid" OFF)
if(JOINSIM_BENCH_SIM)
  add_subdirectory(tools/benchmarks/simulator EXCLUDE_FROM_ALL)
endif()

include(tools/packaging.cmake)
