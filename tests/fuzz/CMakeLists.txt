# libFuzzer's targets. Only `./dev fuzz` builds them, with clang.
foreach(subject brainfuck formula forth ir omega)
  add_executable(fuzz_${subject} ${subject}.cpp target.cpp)
  target_link_libraries(fuzz_${subject} PRIVATE hotglass_random_${subject})
  target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
  target_precompile_headers(fuzz_${subject} REUSE_FROM hotglass_full_headers)
endforeach()
