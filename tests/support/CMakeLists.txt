# What the test programs and the benchmarks share.
function(hotglass_test_library name directory)
  file(GLOB files CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(hotglass_${name} STATIC ${files})
  list(TRANSFORM ARGN PREPEND hotglass_)
  target_link_libraries(hotglass_${name} PUBLIC ${ARGN})
  target_include_directories(hotglass_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_precompile_headers(hotglass_${name} REUSE_FROM hotglass_full_headers)
endfunction()

hotglass_test_library(harness . runtime)
hotglass_test_library(case_files filetests harness)

# The generators of random programs, and what they are compared with.
foreach(subject ir brainfuck formula forth omega)
  hotglass_test_library(random_${subject} ${subject} ${subject} harness)
endforeach()

set(command $<TARGET_FILE:hotglass_command>)
set(emulator "")
if(CMAKE_CROSSCOMPILING)
  # Scripts stand in for what the kernel cannot run by itself.
  set(emulator ${CMAKE_CURRENT_BINARY_DIR}/emulator)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" words)
  set(executable FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  file(GENERATE OUTPUT ${emulator} CONTENT "#!/bin/sh\nexec '${words}' \"$@\"\n" ${executable})
  file(GENERATE OUTPUT hotglass CONTENT "#!/bin/sh\nexec '${words}' '${command}' \"$@\"\n"
       ${executable})
  set(command ${CMAKE_CURRENT_BINARY_DIR}/hotglass)
endif()
target_compile_definitions(hotglass_harness PRIVATE
  HOTGLASS_COMMAND="${command}" HOTGLASS_EMULATOR="${emulator}"
  HOTGLASS_CC="${CMAKE_C_COMPILER}" HOTGLASS_OBJDUMP="${CMAKE_OBJDUMP}")
