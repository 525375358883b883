find_package(Threads REQUIRED)

hotglass_layer(runtime USES codegen frontend opt)
target_link_libraries(hotglass_runtime PUBLIC Threads::Threads)
