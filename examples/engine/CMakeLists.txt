# Builds the steps of docs/engine.md, against an installed Hotglass or as part of its build.
cmake_minimum_required(VERSION 4.4)
project(mini LANGUAGES CXX)

if(NOT TARGET hotglass::engine)
  find_package(hotglass REQUIRED)
endif()

foreach(step step1_interpreter step2_compiler step3_jit)
  add_executable(mini_${step} ${step}.cpp)
  target_link_libraries(mini_${step} PRIVATE hotglass::engine)
endforeach()
