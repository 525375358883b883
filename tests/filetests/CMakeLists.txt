# The cases in lang/ and codegen/ need a back end.
if(NOT HOTGLASS_BACKEND STREQUAL none)
  set(backend_globs lang/*.txt codegen/${HOTGLASS_BACKEND}/*.ir)
endif()
file(GLOB_RECURSE case_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     passes/*.ir ${backend_globs})

hotglass_tests(file SOURCES *.cpp USES case_files opt inspect random_formula command)
list(JOIN case_files , joined_paths)
set_source_files_properties(file_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HOTGLASS_CASE_FILES="${joined_paths}")

# CTest discovers the cases after linking, so editing a case file must relink the program.
list(TRANSFORM case_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_property(TARGET file_tests APPEND PROPERTY LINK_DEPENDS ${case_files})
