include(GoogleTest)

if(HOTGLASS_GOOGLETEST_SOURCE)
  set(INSTALL_GTEST OFF)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
  add_subdirectory(${HOTGLASS_GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL SYSTEM)
  set_property(TARGET gtest gmock gmock_main APPEND PROPERTY COMPILE_OPTIONS -w -O0)
else()
  find_package(GTest REQUIRED)
endif()

add_custom_target(tests)

# Optimizing assertion macros costs more time than it saves.
add_library(hotglass_test_options INTERFACE)
target_link_libraries(hotglass_test_options INTERFACE GTest::gmock_main)
target_compile_options(hotglass_test_options INTERFACE -O0)
hotglass_precompile(test ${hotglass_basic_headers} chrono filesystem format thread gmock/gmock.h)
target_link_libraries(hotglass_test_headers PRIVATE hotglass_test_options)

# hotglass_tests(NAME SOURCES glob... USES layer...)
#
# Makes the program NAME_tests. Each of its tests is a CTest entry, whose name starts with "NAME.".
# The libraries of support/ count as layers, and `command` stands for the hotglass command.
function(hotglass_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;USES")
  file(GLOB files CONFIGURE_DEPENDS ${tests_SOURCES})
  add_executable(${name}_tests ${files})
  if(command IN_LIST tests_USES)
    list(REMOVE_ITEM tests_USES command)
    add_dependencies(${name}_tests hotglass_command)
  endif()
  list(TRANSFORM tests_USES PREPEND hotglass_)
  target_link_libraries(${name}_tests PRIVATE ${tests_USES} hotglass_harness hotglass_test_options)
  target_compile_definitions(${name}_tests PRIVATE HOTGLASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_precompile_headers(${name}_tests REUSE_FROM hotglass_test_headers)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(tests ${name}_tests)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_TIMEOUT 120
    PROPERTIES ENVIRONMENT
    LSAN_OPTIONS=print_suppressions=0:suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.supp)
endfunction()

foreach(directory support unit filetests lang differential integration fuzz)
  add_subdirectory(${directory})
endforeach()
