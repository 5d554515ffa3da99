cmake_minimum_required(VERSION 3.22)
project(joinsim VERSION 0.1.0 DESCRIPTION "Predicts what a Spark join will do" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
option(CMAKE_UNITY_BUILD "Compile each folder as one file, so that heavy headers are parsed once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
option(JOINSIM_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${JOINSIM_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # g++ 12 raises it falsely inside std::string
endif()

find_package(Boost 1.74 REQUIRED COMPONENTS graph program_options)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson 3 REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET liblz4 libzstd snappy zlib)

add_subdirectory(src)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
add_subdirectory(tools/fuzzers EXCLUDE_FROM_ALL)

include(tools/packaging.cmake)
