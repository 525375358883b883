# Fails if one of FILES includes a project header from outside the VISIBLE directories. The
# engine's public headers are visible to every layer.
list(JOIN VISIBLE "|" allowed)
foreach(file IN LISTS FILES)
  file(STRINGS ${file} includes REGEX "^#include \".*/")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${allowed}|hotglass/engine)/")
  if(includes)
    message(FATAL_ERROR "${file} depends the wrong way: ${includes}")
  endif()
endforeach()
