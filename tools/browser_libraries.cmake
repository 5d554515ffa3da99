# The libraries of libraries.cmake, built for the browser. tools/playground unpacks their sources into JOINSIM_SOURCES.
enable_language(C)
set(JOINSIM_SOURCES "" CACHE PATH "A folder with each library's source, and the headers of the others under include")

# Built for size. CMakeLists.txt in src makes an exception of what a slider waits for.
set(CMAKE_CXX_FLAGS_RELEASE "-Oz -DNDEBUG")
set(CMAKE_C_FLAGS_RELEASE "-Oz -DNDEBUG")

# Pointers have 64 bits, as in the native program, and are narrowed as it is linked so that any browser can run it.
add_compile_options(-sMEMORY64=2 -fwasm-exceptions)
add_compile_definitions(BOOST_NO_CXX98_FUNCTION_BASE)  # libc++ has dropped what Boost 1.74 would use
add_link_options(-sMEMORY64=2 -fwasm-exceptions)

# usage: browser_library(NAME FOLDER PATTERN... [EXCEPT REGEX] HEADERS FOLDER... [DEFINES NAME...])
function(browser_library name folder)
  cmake_parse_arguments(ARG "" "EXCEPT" "HEADERS;DEFINES" ${ARGN})
  file(GLOB home ${JOINSIM_SOURCES}/${folder}-*/)
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS PREPEND ${home}/)
  list(TRANSFORM ARG_HEADERS PREPEND ${home}/)
  file(GLOB sources ${ARG_UNPARSED_ARGUMENTS})
  if(ARG_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "(${ARG_EXCEPT})[^/]*$")
  endif()
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF COMPILE_OPTIONS "-sMEMORY64=2;-fwasm-exceptions;-w")
  target_include_directories(${name} SYSTEM PUBLIC ${ARG_HEADERS} ${PROJECT_BINARY_DIR}/configured)
  target_compile_definitions(${name} PRIVATE ${ARG_DEFINES})
  set(${name}_HOME ${home} PARENT_SCOPE)
endfunction()

browser_library(cctz cctz src/*.cc EXCEPT "_test|benchmark|time_tool" HEADERS include)
browser_library(fmt fmtlib src/format.cc HEADERS include)
browser_library(simdjson simdjson singleheader/simdjson.cpp HEADERS singleheader)
browser_library(lz4 lz4 lib/lz4.c HEADERS lib)
browser_library(zstd libzstd lib/common/*.c lib/compress/*.c lib/decompress/*.c HEADERS lib)
browser_library(snappy snappy snappy.cc snappy-sinksource.cc HEADERS .)
browser_library(zlib zlib *.c EXCEPT gz HEADERS .)
browser_library(utf8proc utf8proc utf8proc.c HEADERS .)
browser_library(mbedcrypto mbedtls library/base64.c library/constant_time.c library/md*.c library/platform_util.c
                library/ripemd160.c library/sha*.c HEADERS include)
browser_library(pcre2 pcre2 src/pcre2_*.c EXCEPT "dftables|fuzz|jit_m|jit_test|printint|ucptables" HEADERS src
                DEFINES HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_UNICODE)

configure_file(${pcre2_HOME}/src/config.h.generic configured/config.h COPYONLY)
configure_file(${pcre2_HOME}/src/pcre2.h.generic configured/pcre2.h COPYONLY)
configure_file(${pcre2_HOME}/src/pcre2_chartables.c.dist configured/pcre2_chartables.c COPYONLY)
target_sources(pcre2 PRIVATE ${PROJECT_BINARY_DIR}/configured/pcre2_chartables.c)
set(HAVE_SYS_UIO_H_01 1)
configure_file(${snappy_HOME}/snappy-stubs-public.h.in configured/snappy-stubs-public.h)

# usage: stand_for(NAME LIBRARY...)
function(stand_for name)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(${name} INTERFACE ${ARGN})
  target_include_directories(${name} INTERFACE ${JOINSIM_SOURCES}/include)
endfunction()

foreach(name Boost::headers Eigen3::Eigen FastFloat::fast_float nlohmann_json::nlohmann_json Threads::Threads)
  stand_for(${name})
endforeach()
stand_for(fmt::fmt fmt)
stand_for(simdjson::simdjson simdjson)
stand_for(PkgConfig::CODECS lz4 zstd snappy zlib)
stand_for(PkgConfig::TEXT_TOOLS pcre2 utf8proc zlib)
target_compile_definitions(PkgConfig::TEXT_TOOLS INTERFACE XXH_INLINE_ALL)
set(CCTZ_LIBRARY cctz)
set(MBEDCRYPTO_LIBRARY mbedcrypto)
