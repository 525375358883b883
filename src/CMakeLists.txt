# From the bottom up: a layer may use only those before it.
add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(opt)
add_subdirectory(lowering)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(cli)
