\ The first words, made of nothing but the kernel's primitives. There is no IF yet.
\
\ Words that follow INTERNAL go to a word list that programs do not search, until the next PUBLIC.
\ An image holds no address, so no variable may be left holding one.

system-wid current !
: internal ( -- )  system-wid current ! ;
: public   ( -- )  forth-wid current ! ;

: ?throw ( flag code -- )  swap 0<> and throw ;

\ The standard's THROW codes that the system raises
-2  constant aborted-with-message
-8  constant dictionary-overflow
-11 constant out-of-range
-13 constant unknown-word
-14 constant needs-definition
-16 constant name-missing
-17 constant picture-overflow
-18 constant string-too-long
-19 constant name-too-long
-22 constant mismatch
-24 constant invalid-number
-32 constant invalid-name
-35 constant invalid-block
-36 constant invalid-position
-39 constant input-ended
-48 constant invalid-postpone
-49 constant order-overflow
-50 constant order-underflow
-78 constant result-too-long

\ Word flags, after the kernel's own
8  constant compile-only-flag
16 constant float-value-flag
32 constant double-value-flag

: flags       ( nt -- flags )  word-info nip nip ;
: flags!      ( flags nt -- )  dup >r word-info drop nip swap r> word-info! ;
: set-flags   ( flags nt -- )  tuck flags or swap flags! ;
: clear-flags ( flags nt -- )  swap invert over flags and swap flags! ;

public
0  constant false
-1 constant true
0  constant nil
32 constant bl
8  constant cell

: latestxt     ( -- xt )  latest-word @ ;
: immediate    ( -- )  immediate-flag latestxt set-flags ;
: compile-only ( -- )  compile-only-flag latestxt set-flags ;

: [ ( -- )  false state ! ; immediate
: ] ( -- )  true state ! ;

: noop  ( -- ) ;
: abort ( -- )  -1 throw ;
: bye   ( -- )  0 (bye) ;

\ Stacks
: 2nip  ( x1 x2 x3 x4 -- x3 x4 )  2swap 2drop ;
: 2tuck ( x1 x2 x3 x4 -- x3 x4 x1 x2 x3 x4 )  2swap 2over ;
: 2rot  ( x1 x2 x3 x4 x5 x6 -- x3 x4 x5 x6 x1 x2 )  2>r 2swap 2r> 2swap ;
: third  ( x1 x2 x3 -- x1 x2 x3 x1 )  >r over r> swap ;
: fourth ( x1 x2 x3 x4 -- x1 x2 x3 x4 x1 )  2over drop ;
: under+ ( n1 x n2 -- n1+n2 x )  rot + swap ;

\ Comparisons
: 0>  ( n -- flag )  0 > ;
: 0<= ( n -- flag )  0 <= ;
: 0>= ( n -- flag )  0 >= ;
: u<= ( u1 u2 -- flag )  u> 0= ;
: u>= ( u1 u2 -- flag )  u< 0= ;
: within ( x low high -- flag )  over - >r - r> u< ;

\ Memory
: char+   ( c-addr -- c-addr' )  1+ ;
: char-   ( c-addr -- c-addr' )  1- ;
: chars   ( n -- n ) ;
: cell-   ( addr -- addr' )  cell - ;
: aligned ( addr -- addr' )  cell 1- +  cell negate and ;
: 2@      ( addr -- x1 x2 )  dup cell+ @ swap @ ;
: 2!      ( x1 x2 addr -- )  tuck ! cell+ ! ;
: w@      ( addr -- u )  uw@ ;
: l@      ( addr -- u )  ul@ ;
: on      ( addr -- )  true swap ! ;
: off     ( addr -- )  false swap ! ;
: erase   ( addr u -- )  0 fill ;
: perform ( i*x addr -- j*x )  @ execute ;

: count   ( c-addr -- c-addr' u )  dup 1+ swap c@ ;
: /string ( c-addr u n -- c-addr' u' )  tuck - >r + r> ;
: safe/string ( c-addr u n -- c-addr' u' )  0 max over min /string ;
: bounds  ( addr u -- end addr )  over + swap ;
: place   ( c-addr u c-addr' -- )  >r 255 min r>  2dup 2>r  1+ swap move  2r> c! ;

\ Data space
: here   ( -- addr )  dp @ ;
: unused ( -- u )  data-limit @ here - ;
: allot  ( n -- )
  here +  dup data-origin @ data-limit @ 1+ within 0= dictionary-overflow ?throw  dp ! ;
: align  ( -- )  here aligned dp ! ;
: ,      ( x -- )  here cell allot ! ;
: c,     ( char -- )  here 1 allot c! ;
: w,     ( x -- )  here 2 allot w! ;
: l,     ( x -- )  here 4 allot l! ;
: 2,     ( x1 x2 -- )  , , ;
: mem,   ( addr u -- )  here over allot swap move ;
: string, ( c-addr u -- )  dup c, mem, ;
: s,     ( c-addr u -- )  string, align ;
: pad    ( -- c-addr )  here 512 + aligned ;

\ Threaded code. A constant such as %LIT is the number of an operation that takes an operand.
internal
: op, ( operand op -- )  append-cell throw ;

public
: compile, ( xt -- )  append-call throw ;
: lit,     ( x -- )  %lit op, ;
: literal  ( x -- )  lit, ; immediate compile-only
