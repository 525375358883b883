foreach(language brainfuck formula forth omega)
  hotglass_tests(${language} SOURCES ${language}/*.cpp USES random_${language} command)
endforeach()
