\ Counts the ways to place N queens, with a bit for each attacked column and diagonal.
\   hotglass run examples/forth/queens.fs 12

: lowest-bit ( x -- bit )  dup negate and ;

: placements { free left right -- n }
  free 0= if  1 exit  then
  0  left right or invert free and
  begin ?dup while
    dup lowest-bit { queen }
    free queen xor  left queen or 2*  right queen or 2/  recurse under+
    queen xor
  repeat ;

: queens ( n -- ways )  1 swap lshift 1-  0 0 placements ;

: board-size ( -- n )
  next-arg dup 0= if  2drop 8 exit  then
  s>number? 0= abort" the size must be a number" d>s ;

board-size dup . ." queens: " queens . ." ways" cr
