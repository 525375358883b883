foreach(language brainfuck formula forth omega)
  hotglass_tests(differential_${language} SOURCES ${language}_test.cpp USES random_${language})
endforeach()
hotglass_tests(differential_optimizer SOURCES optimizer_test.cpp USES random_ir)
if(NOT HOTGLASS_BACKEND STREQUAL none)
  hotglass_tests(differential_ir SOURCES ir_test.cpp operations_test.cpp calling_convention_test.cpp
                 USES random_ir)
endif()
