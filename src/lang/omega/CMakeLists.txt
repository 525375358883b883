find_package(Threads REQUIRED)
find_library(GMP_SHARED_LIBRARY gmp REQUIRED)
find_library(GMP_STATIC_LIBRARY NAMES libgmp.a gmp REQUIRED)

hotglass_layer(omega USES runtime frontend inspect)

# A program starts sooner with GMP's archive, but that cannot go into a shared library.
set(in_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
target_link_libraries(hotglass_omega INTERFACE
  Threads::Threads $<IF:${in_program},${GMP_STATIC_LIBRARY},${GMP_SHARED_LIBRARY}>)

# Values are written a field at a time, and a load that spans two recent stores has to wait.
target_compile_options(hotglass_omega PRIVATE -fno-tree-slp-vectorize)
