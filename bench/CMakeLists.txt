find_package(benchmark REQUIRED)

# Any file in micro/ may add benchmarks with Google Benchmark's macros.
file(GLOB files CONFIGURE_DEPENDS *.cpp harness/*.cpp comparisons/*.cpp micro/*.cpp)
add_executable(benchmarks ${files})
target_link_libraries(benchmarks PRIVATE hotglass_harness hotglass_runtime hotglass_random_ir
                                         benchmark::benchmark)
target_include_directories(benchmarks PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(benchmarks PRIVATE
  HOTGLASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HOTGLASS_BENCH_DIR="${CMAKE_CURRENT_BINARY_DIR}"
  HOTGLASS_MINI_COMMAND="$<TARGET_FILE:mini_step3_jit>")
add_dependencies(benchmarks hotglass_command mini_step3_jit)

target_link_libraries(benchmarks PRIVATE hotglass::hotglass)
find_library(MUPARSER_LIBRARY muparser)
if(MUPARSER_LIBRARY)
  target_link_libraries(benchmarks PRIVATE ${MUPARSER_LIBRARY})
  set_source_files_properties(comparisons/muparser.cpp PROPERTIES
    COMPILE_DEFINITIONS HOTGLASS_WITH_MUPARSER)
endif()
if(DEFINED ENV{EXPRTK})
  set_source_files_properties(comparisons/exprtk.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;$ENV{EXPRTK}")
endif()
