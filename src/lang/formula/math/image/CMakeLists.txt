# Links the scalar kernels into a flat binary without relocations, instrumentation or libraries.
# The object file describes it as a leaf function without a frame or indirect branches.
add_executable(hotglass_kernel_image entry.cpp ../tables.cpp)
target_include_directories(hotglass_kernel_image PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(hotglass_kernel_image PRIVATE
  -O2 -fno-lto -fno-sanitize=all -fno-stack-protector -fomit-frame-pointer -fno-exceptions
  -fno-jump-tables
  "$<IF:$<STREQUAL:${HOTGLASS_BACKEND},x64>,-mavx2;-mfma,-mcmodel=tiny>"
  # Scheduling before register allocation would make the AArch64 code save registers.
  $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>
  # Clang's `flatten` attribute is not recursive, and each case of a large switch counts as cold.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-mllvm -inline-threshold=100000>"
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-mllvm -inline-cold-callsite-threshold=100000>")
target_link_options(hotglass_kernel_image PRIVATE
  -nostdlib -static -no-pie -fno-lto -fno-sanitize=all LINKER:--build-id=none
  LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/layout.ld)
set_target_properties(hotglass_kernel_image PROPERTIES
  INTERPROCEDURAL_OPTIMIZATION OFF
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/layout.ld)
