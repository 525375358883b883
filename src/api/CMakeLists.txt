hotglass_layer(api USES brainfuck formula forth omega)
set_source_files_properties(boundary.cpp PROPERTIES
  COMPILE_DEFINITIONS "HOTGLASS_VERSION=\"${PROJECT_VERSION}\"")

# Both libraries are made from the objects of the layers, so nothing is compiled twice.
set(layers hotglass_api hotglass_engine)
set(objects "")
set(unvisited ${layers})
while(unvisited)
  list(POP_FRONT unvisited layer)
  list(APPEND objects $<TARGET_OBJECTS:${layer}>)
  get_target_property(used ${layer} LINK_LIBRARIES)
  list(FILTER used INCLUDE REGEX "^hotglass_")
  list(REMOVE_ITEM used ${layers})
  list(APPEND layers ${used})
  list(APPEND unvisited ${used})
endwhile()

add_library(hotglass_shared SHARED $<TARGET_OBJECTS:hotglass_api>)
target_link_libraries(hotglass_shared PRIVATE hotglass_api)
target_link_options(hotglass_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections
  # The code heap's fork handlers and the fault handler must outlive a dlclose().
  LINKER:-z,nodelete)
set_target_properties(hotglass_shared PROPERTIES
  EXPORT_NAME hotglass
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})

add_library(hotglass_static STATIC ${objects})
add_dependencies(hotglass_static ${layers})
# By name, so that a C project needs neither a C++ compiler nor other packages' CMake files.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "c\\+\\+")
target_link_libraries(hotglass_static INTERFACE gmp ${cxx_runtime} m pthread ${CMAKE_DL_LIBS})
set_target_properties(hotglass_static PROPERTIES EXPORT_NAME static)

foreach(library hotglass_shared hotglass_static)
  set_target_properties(${library} PROPERTIES
    OUTPUT_NAME hotglass
    LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

add_library(hotglass_engine_api INTERFACE)
target_link_libraries(hotglass_engine_api INTERFACE hotglass_static)
target_compile_features(hotglass_engine_api INTERFACE cxx_std_20)
set_target_properties(hotglass_engine_api PROPERTIES EXPORT_NAME engine)

# The names that find_package() gives, for add_subdirectory() and FetchContent.
add_library(hotglass::hotglass ALIAS hotglass_shared)
add_library(hotglass::static ALIAS hotglass_static)
add_library(hotglass::engine ALIAS hotglass_engine_api)
