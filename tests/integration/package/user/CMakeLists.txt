# A project that uses Hotglass: an installed one, or the git repository at HOTGLASS_URL.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES C)

if(HOTGLASS_URL)
  include(FetchContent)
  FetchContent_Declare(hotglass GIT_REPOSITORY ${HOTGLASS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(hotglass)
else()
  find_package(hotglass REQUIRED)
endif()

add_executable(c_shared ${EXAMPLES}/calculator.c)
target_link_libraries(c_shared PRIVATE hotglass::hotglass)

add_executable(c_static ${EXAMPLES}/calculator.c)
target_link_libraries(c_static PRIVATE hotglass::static)

if(WITH_CXX)
  enable_language(CXX)

  add_executable(cxx_shared ${EXAMPLES}/scripted.cpp)
  target_link_libraries(cxx_shared PRIVATE hotglass::hotglass)
  target_compile_features(cxx_shared PRIVATE cxx_std_20)

  add_executable(cxx_engine ${EXAMPLES}/../engine/step3_jit.cpp)
  target_link_libraries(cxx_engine PRIVATE hotglass::engine)
endif()
