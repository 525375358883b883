# The kernel is everything but the image, which a program made of the kernel builds.
hotglass_layer(forth_kernel USES runtime frontend inspect EXCLUDE "/(built_in|generate)\\.cpp$")

# Loading two stack pointers as one vector stalls, just after one of them has been stored.
target_compile_options(hotglass_forth_kernel PRIVATE -fno-tree-slp-vectorize)

add_executable(hotglass_forth_generate bootstrap/generate.cpp)
target_link_libraries(hotglass_forth_generate PRIVATE hotglass_forth_kernel)

set(image ${CMAKE_CURRENT_BINARY_DIR}/forth.image)
file(GLOB system CONFIGURE_DEPENDS system/*)
add_custom_command(
  OUTPUT ${image}
  COMMAND hotglass_forth_generate ${CMAKE_CURRENT_SOURCE_DIR}/system > ${image}.new
  COMMAND ${CMAKE_COMMAND} -E rename ${image}.new ${image}
  DEPENDS hotglass_forth_generate ${system}
  COMMENT "Compiling the Forth system with stage 0"
  VERBATIM)

add_library(hotglass_forth STATIC bootstrap/built_in.cpp ${image})
target_link_libraries(hotglass_forth PUBLIC hotglass_forth_kernel)
target_compile_definitions(hotglass_forth PRIVATE HOTGLASS_FORTH_IMAGE="${image}")
set_source_files_properties(bootstrap/built_in.cpp PROPERTIES OBJECT_DEPENDS ${image})
get_target_property(visible hotglass_forth_kernel HOTGLASS_VISIBLE_FOLDERS)
set_target_properties(hotglass_forth PROPERTIES HOTGLASS_VISIBLE_FOLDERS "${visible}")
