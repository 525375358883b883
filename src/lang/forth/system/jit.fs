\ Looking at the JIT. The kernel has JIT-ON, JIT-OFF, JIT?, .JIT, JIT-COMPILE and JIT-CODE.

internal
: compiled ( xt -- addr u )  dup jit-compile jit-code ;

public
: jit-addr ( xt -- addr | 0 )  jit-code drop ;
: discode  ( addr u -- )  show-instructions throw ;
: xt-dis   ( xt -- )  compiled discode ;
: xt-xray  ( xt -- )  compiled drop show-xray throw ;
: dis      ( "name" -- )  ' xt-dis ;
: xray     ( "name" -- )  ' xt-xray ;

internal
\ A copy of a stack on the heap: its depth, then its items from the deepest. SP@ would be shorter,
\ but taking a stack's address slows down the code that is to be timed.
: allocate-copy ( depth -- addr )  dup 1+ cells allocate throw  tuck ! ;
: copy-bounds   ( addr -- end first )  dup cell+ swap @ cells bounds ;

: copy-cells ( i*x -- i*x addr )
  depth allocate-copy  dup @ 0 ?do  dup @ i - pick  over i 1+ cells + !  loop ;
: copy-floats ( -- addr ) ( F: i*r -- i*r )
  fdepth allocate-copy  dup @ 0 ?do  dup @ i - 1- fpick  dup i 1+ cells + f!  loop ;

: restore-stacks ( i*x cells-addr floats-addr -- j*x ) ( F: i*r -- j*r )
  2>r clearstacks
  r@ copy-bounds ?do  i f@  cell +loop  r> free throw
  r@ copy-bounds ?do  i @  cell +loop  r> free throw ;

\ Both stacks end as they began, so every run gets the same arguments.
: microseconds ( xt -- u )
  >r copy-cells copy-floats r> -rot 2>r
  utime drop >r  execute  utime drop r> -
  2r> rot >r restore-stacks r> ;

: .milliseconds ( u -- )  0 <<# # # # '.' hold #s #> #>> 10 type-right ."  ms" ;
: .timing ( u c-addr u' -- )  ?cr type ['] .milliseconds 10 base-execute cr ;

public
\ The xt runs three times: interpreted, then to warm the JIT up, and then natively.
: xt-bench ( xt -- )
  jit? >r >r
  jit-off  r@ microseconds s" interpreted" .timing
  jit-on  r@ microseconds drop  r@ jit-compile  r> microseconds s" native     " .timing
  r> 0= if jit-off then ;

: bench ( "name" -- )  ' xt-bench ;
