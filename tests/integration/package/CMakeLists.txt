# The tests below build the examples. This target only tells clang-tidy and editors their flags.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/embedding/*)
add_library(embedding_examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(embedding_examples PRIVATE hotglass::engine)

# These build other programs against the library, which a sanitized one cannot be linked into.
if(HOTGLASS_INSTALL AND NOT HOTGLASS_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  foreach(part installed fetched)
    add_test(NAME package.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${part}
                                          ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(package.${part} PROPERTIES LABELS package TIMEOUT 1200)
  endforeach()
endif()
