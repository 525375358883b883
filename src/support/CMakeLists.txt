hotglass_layer(support)
target_include_directories(hotglass_support PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(hotglass_support PUBLIC ${CMAKE_DL_LIBS})
