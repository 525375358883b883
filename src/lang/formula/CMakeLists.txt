# An inline expansion of a C library function can differ from the call that an object file makes:
# x87's fmod ignores denormals-are-zero.
hotglass_source_options(math/library.cpp -fno-builtin)

# The interpreter defines which exceptions a formula may raise. By default clang compiles `<` to a
# quiet comparison, while in C it signals on a NaN.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  hotglass_source_options(vm/interpreter.cpp -ffp-exception-behavior=strict)
endif()

if(HOTGLASS_BACKEND STREQUAL none)
  hotglass_layer(formula USES runtime object EXCLUDE "/(image/.*|kernel_image|kernels|tables)\\.cpp$")
  return()
endif()

hotglass_layer(formula USES runtime object EXCLUDE "/image/")
target_compile_definitions(hotglass_formula PRIVATE HOTGLASS_FUSED_KERNELS)
if(HOTGLASS_BACKEND STREQUAL x64)
  hotglass_source_options(math/kernels.cpp -fno-builtin -mavx2 -mfma)
  hotglass_source_options(math/x64/eight_lanes.cpp -fno-builtin -mavx512dq -mavx512vl -mfma)
else()
  hotglass_source_options(math/kernels.cpp -fno-builtin)
endif()

add_subdirectory(math/image)
set(image ${CMAKE_CURRENT_BINARY_DIR}/kernels.image)
add_custom_command(
  OUTPUT ${image}
  COMMAND ${CMAKE_OBJCOPY} -O binary -j .image $<TARGET_FILE:hotglass_kernel_image> ${image}
  DEPENDS hotglass_kernel_image
  COMMENT "Extracting the kernel image"
  VERBATIM)
set_source_files_properties(math/kernel_image.cpp PROPERTIES
  OBJECT_DEPENDS ${image} COMPILE_DEFINITIONS HOTGLASS_KERNEL_IMAGE="${image}")
