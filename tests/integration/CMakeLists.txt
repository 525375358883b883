hotglass_tests(api SOURCES api/*.cpp USES shared)

# The cross build links its C++ runtime into the shared library, so a test could not replace that
# library's operator new.
if(CMAKE_CROSSCOMPILING)
  hotglass_tests(reliability SOURCES reliability/*.cpp USES static command)
else()
  hotglass_tests(reliability SOURCES reliability/*.cpp USES shared command)
endif()

if(NOT HOTGLASS_BACKEND STREQUAL none)
  hotglass_tests(engine SOURCES engine/*.cpp USES engine command)
  add_dependencies(engine_tests mini_step1_interpreter mini_step2_compiler mini_step3_jit)
  target_compile_definitions(engine_tests PRIVATE
    HOTGLASS_TUTORIAL_DIR="${PROJECT_BINARY_DIR}/examples/engine")
endif()

# The manual shows x86-64.
if(HOTGLASS_BACKEND STREQUAL x64)
  hotglass_tests(docs SOURCES docs/*.cpp USES command)
endif()

# These use the tools of the machine that they run on.
if(NOT HOTGLASS_BACKEND STREQUAL none AND NOT CMAKE_CROSSCOMPILING)
  hotglass_tests(inspect SOURCES inspect/*.cpp inspect/${HOTGLASS_BACKEND}/*.cpp
                 USES inspect random_ir command)
endif()

add_subdirectory(package)
