# A toolchain file for building for AArch64 on another processor, and running under qemu-user.
# CMAKE_SYSROOT must name a directory in which Debian's arm64 libraries are unpacked.
#
# Debian's cross GCC is too old for C++23, so it supplies only the C compiler, the C library and the
# binary tools. C++ is compiled by clang, against libc++.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN /usr)
set(CMAKE_CXX_FLAGS_INIT -stdlib=libc++)
# Debian's shared libc++ may be that of an older clang, so the archives are linked instead.
set(libcxx ${CMAKE_SYSROOT}/usr/lib/llvm-22/lib/libc++)
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT "-nostdlib++ ${libcxx}.a ${libcxx}abi.a")
set(CMAKE_OBJDUMP aarch64-linux-gnu-objdump CACHE FILEPATH "")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# A processor with nothing beyond Armv8.0, so that any later instruction fails a test.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a72 -L ${CMAKE_SYSROOT})
