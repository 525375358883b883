find_package(CLI11 REQUIRED)

hotglass_layer(cli USES engine forth brainfuck omega formula)
target_link_libraries(hotglass_cli PRIVATE CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "HOTGLASS_VERSION=\"${PROJECT_VERSION}\";HOTGLASS_DESCRIPTION=\"${PROJECT_DESCRIPTION}\"")
# Nothing there is worth the time that optimizing CLI11 takes.
hotglass_source_options(args/parser.cpp -O1)

# main() is in the layer, like everything else.
add_executable(hotglass_command host.h)
target_link_libraries(hotglass_command PRIVATE hotglass_cli)
set_target_properties(hotglass_command PROPERTIES
  OUTPUT_NAME hotglass RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINKER_LANGUAGE CXX)
# gdb's JIT interface looks these symbols up, and only dynamic ones survive stripping.
target_link_options(hotglass_command PRIVATE LINKER:--export-dynamic-symbol=__jit_debug_descriptor
                                             LINKER:--export-dynamic-symbol=__jit_debug_register_code)
if(NOT HOTGLASS_SANITIZE)
  # Loading these as shared libraries would double the time to start.
  target_link_options(hotglass_command PRIVATE -static-libstdc++ -static-libgcc -Wl,--gc-sections)
endif()
