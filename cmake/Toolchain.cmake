# Compiler settings for everything in the project.

set(minimum_version_GNU 16)
set(minimum_version_Clang 22)
if(NOT CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL "${minimum_version_${CMAKE_CXX_COMPILER_ID}}"
   OR NOT DEFINED minimum_version_${CMAKE_CXX_COMPILER_ID})
  message(FATAL_ERROR
    "Hotglass needs GCC 16 or later, or clang 22 or later with libc++, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer compiler, and "
    "delete ${CMAKE_BINARY_DIR}/CMakeCache.txt.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_COMPILE_OPTIONS_PIE -fPIC)  # So that programs and libraries share precompiled headers.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# A fused multiply-add in an interpreter would round differently from compiled code.
add_compile_options(-ffp-contract=off)
# #embed is standard from C++26.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-c23-extensions>)
if(HOTGLASS_WERROR)
  add_compile_options(-Werror)
endif()

if(HOTGLASS_SANITIZE)
  add_compile_options(-fsanitize=${HOTGLASS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HOTGLASS_SANITIZE})
endif()

# The folder below src/codegen that holds the host's back end.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(backend x64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(backend arm64)
else()
  set(backend none)
endif()
set(HOTGLASS_BACKEND ${backend} CACHE STRING "The back end: x64, arm64, or none to only interpret")
