: descend ( n -- x )
  dup 0= if
    @ exit
  then
  1- recurse 1+ ;
: start  40 descend . ;
start
