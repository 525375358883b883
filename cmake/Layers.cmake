# hotglass_precompile(NAME header...)
#
# Makes the target hotglass_NAME_headers, whose precompiled header other targets reuse.
function(hotglass_precompile name)
  file(CONFIGURE OUTPUT ${name}_headers.cpp CONTENT "")
  add_library(hotglass_${name}_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}_headers.cpp)
  list(TRANSFORM ARGN REPLACE ".+" "<\\0>")
  target_precompile_headers(hotglass_${name}_headers PRIVATE ${ARGN})
endfunction()

# <format>, which <chrono> includes, costs GCC most of a second for each file even when it is
# precompiled. So the layers below the runtime, which seldom need it, have their own set.
set(hotglass_basic_headers algorithm array atomic bit cstdint cstring deque functional map memory
    optional ranges set span stdexcept string string_view unordered_map utility vector)
hotglass_precompile(basic ${hotglass_basic_headers})
hotglass_precompile(full ${hotglass_basic_headers} chrono expected format mutex thread)

# hotglass_find_sources(VARIABLE)
#
# Lists the sources below the current directory, except those in another back end's directory.
function(hotglass_find_sources variable)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.h *.S)
  set(other_backends x64 arm64 none)
  list(REMOVE_ITEM other_backends ${HOTGLASS_BACKEND})
  list(JOIN other_backends "|" other_backends)
  list(FILTER files EXCLUDE REGEX "(^|/)(${other_backends})/")
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# hotglass_layer(NAME [USES layer...] [EXCLUDE regex])
#
# Makes the library hotglass_NAME from the sources below the current directory. The build fails if
# one of them includes a header of a layer that it does not use, directly or indirectly.
function(hotglass_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "EXCLUDE" "USES")
  hotglass_find_sources(files)
  if(layer_EXCLUDE)
    list(FILTER files EXCLUDE REGEX "${layer_EXCLUDE}")
  endif()
  list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(TRANSFORM layer_USES PREPEND hotglass_)

  file(RELATIVE_PATH visible ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(used IN LISTS layer_USES)
    get_target_property(inherited ${used} HOTGLASS_VISIBLE_FOLDERS)
    list(APPEND visible ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES visible)

  set(check ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DVISIBLE=${visible}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${check}
    COMMENT "Checking what ${name} includes"
    VERBATIM)

  add_library(hotglass_${name} STATIC ${files} includes.checked)
  target_include_directories(hotglass_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(hotglass_${name} PUBLIC ${layer_USES})
  set_target_properties(hotglass_${name} PROPERTIES HOTGLASS_VISIBLE_FOLDERS "${visible}")
  if(runtime IN_LIST visible)
    target_precompile_headers(hotglass_${name} REUSE_FROM hotglass_full_headers)
  else()
    target_precompile_headers(hotglass_${name} REUSE_FROM hotglass_basic_headers)
  endif()
endfunction()

# hotglass_source_options(FILE option...) compiles one file with other options than its target's.
function(hotglass_source_options file)
  set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "${ARGN}"
                                                 SKIP_PRECOMPILE_HEADERS ON)
endfunction()
