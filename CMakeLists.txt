cmake_minimum_required(VERSION 4.4)
project(hotglass VERSION 0.1.0 LANGUAGES C CXX ASM
        DESCRIPTION "A tiered JIT compiler that you can see through")

option(HOTGLASS_COMMAND "Build the hotglass command, not just the libraries" ${PROJECT_IS_TOP_LEVEL})
option(HOTGLASS_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(HOTGLASS_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HOTGLASS_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(HOTGLASS_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
set(HOTGLASS_GOOGLETEST_SOURCE "" CACHE PATH "Build GoogleTest from this directory")

include(cmake/Toolchain.cmake)
include(cmake/Layers.cmake)

add_subdirectory(src)

if(HOTGLASS_INSTALL)
  include(cmake/Package.cmake)
endif()

if(HOTGLASS_TESTS)
  enable_testing()
  add_subdirectory(examples/engine EXCLUDE_FROM_ALL)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
