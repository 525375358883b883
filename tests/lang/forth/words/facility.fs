begin-structure /point
  cfield: >tag  field: >x  3 +field >name  ffield: >weight
end-structure
t{ 0 >tag 0 >x 0 >name 0 >weight /point -> 0 8 16 24 32 }t

t{ time&date 2020 > swap 1 13 within and >r 2drop 2drop r> -> true }t
t{ utime 2 ms utime 2swap d- 2000. d>= -> true }t
t{ 2 5 ' at-xy printed s\" \e[6;3H" compare -> 0 }t

\ The test's input is "a", an up arrow, and Ctrl with Delete.
t{ ekey ekey>char -> 'a' true }t
t{ key? ekey ekey>fkey -> true k-up true }t
t{ ekey -> k-delete k-ctrl-mask or }t
t{ key? -> false }t
-39 throws key
