\ The Floating-point word set. A float is an IEEE double, and so the size of a cell.

public
cell constant float
: floats   ( n -- n' )  cells ;
: float+   ( addr -- addr' )  cell+ ;
: faligned ( addr -- addr' )  aligned ;
: falign   ( -- )  align ;
: f,       ( F: r -- )  here float allot f! ;
: f+!      ( addr -- ) ( F: r -- )  dup f@ f+ f! ;

synonym df@ f@
synonym df! f!
synonym dfloats floats
synonym dfloat+ float+
synonym dfaligned faligned
synonym dfalign falign
synonym maxaligned faligned
synonym maxalign falign

: sfloats   ( n -- n' )  4 * ;
: sfloat+   ( addr -- addr' )  4 + ;
: sfaligned ( addr -- addr' )  3 + -4 and ;
: sfalign   ( -- )  here sfaligned dp ! ;

: fliteral  ( F: r -- )  float-literal, ; immediate compile-only
: fconstant ( "name" -- ) ( F: r -- )  : postpone fliteral postpone ; ;
: fvariable ( "name" -- )  variable ;
: fvalue    ( "name" -- ) ( F: r -- )  create f,  float-value-flag latestxt set-flags  does> f@ ;

: >float ( c-addr u -- flag ) ( F: -- r | )
  2dup -trailing nip if  false text>float-bits  else  2drop 0 true  then
  tuck if bits>f else drop then ;

internal
0 s>f fconstant zero
1 s>f fconstant one
1 32 lshift s>f fdup f* fconstant 2^64

public
one fatan 4 s>f f* fconstant pi

: fnip  ( F: r1 r2 -- r2 )  fswap fdrop ;
: ftuck ( F: r1 r2 -- r2 r1 r2 )  fswap fover ;

: f<>  ( -- flag ) ( F: r1 r2 -- )  f= 0= ;
: f>   ( -- flag ) ( F: r1 r2 -- )  fswap f< ;
: f>=  ( -- flag ) ( F: r1 r2 -- )  fswap f<= ;
: f0=  ( -- flag ) ( F: r -- )  zero f= ;
: f0<> ( -- flag ) ( F: r -- )  zero f<> ;
: f0<  ( -- flag ) ( F: r -- )  zero f< ;
: f0>  ( -- flag ) ( F: r -- )  zero f> ;
: f0<= ( -- flag ) ( F: r -- )  zero f<= ;
: f0>= ( -- flag ) ( F: r -- )  zero f>= ;

: fmin    ( F: r1 r2 -- r )  fover fover f< if fdrop else fnip then ;
: fmax    ( F: r1 r2 -- r )  fover fover f< if fnip else fdrop then ;
: f2*     ( F: r -- r' )  fdup f+ ;
: f**2    ( F: r -- r*r )  fdup f* ;
: f2/     ( F: r -- r' )  2 s>f f/ ;
: 1/f     ( F: r -- r' )  one fswap f/ ;
: falog   ( F: r -- 10^r )  10 s>f fswap f** ;
: fcopysign ( F: r1 r2 -- r )  f>bits 0<  fabs if fnegate then ;

\ The remainder has the sign of the divisor, as with MOD.
: fmod ( F: r1 r2 -- r )
  ftuck fmods  fdup f0<>  fdup f0< fover f0< <> and if  f+  else  fnip zero f+  then ;

: fsincos ( F: r -- sin cos )  fdup fsin fswap fcos ;

: f~abs ( -- flag ) ( F: r1 r2 limit -- )  frot frot f- fabs f> ;
: f~rel ( -- flag ) ( F: r1 r2 limit -- )  2 fpick fabs 2 fpick fabs f+ f* f~abs ;
: f~    ( -- flag ) ( F: r1 r2 limit -- )
  fdup f0= if  fdrop f>bits f>bits = exit  then
  fdup f0< if  fnegate f~rel  else  f~abs  then ;

internal
: u>f ( u -- ) ( F: -- r )  dup 1 rshift s>f f2*  1 and s>f f+ ;
: f>u ( -- u ) ( F: r -- )  fdup 2^64 f2/ f< if  f>s  else  2^64 f- f>s  then ;

public
: d>f ( d -- ) ( F: -- r )
  2dup single? if  drop s>f exit  then
  tuck dabs u>f 2^64 f* u>f f+  0< if fnegate then ;

: f>d ( -- d ) ( F: r -- )
  fdup fabs 2^64 f2/ f< if  f>s s>d exit  then
  fdup f0<  fabs fdup 2^64 fmods f>u  2^64 f/ f>u  rot if dnegate then ;

\ Output
internal
40 constant max-precision
max-precision buffer: digits

public
15 value precision
: set-precision ( u -- )  1 max max-precision min to precision ;

internal
: zeros ( n -- )  0 +do '0' emit loop ;
: -zeros ( c-addr u -- c-addr u' )  begin dup while 2dup + 1- c@ '0' = while 1- repeat then ;

\ Prints the sign, and returns U digits with the position of the point. Infinity and NaN are
\ printed whole.
: significand ( u -- c-addr u point true | false ) ( F: r -- )
  digits swap 2dup fdup represent if  fdrop if '-' emit then  true exit  then
  2drop 2drop  digits max-precision 2dup represent drop 2drop -trailing type space false ;

\ Prints the digits with the point after N of them, adding zeros as needed.
: .pointed ( c-addr u n -- )
  >r  2dup r@ 0 max min type  r@ over - zeros
  r@ 0<= if '0' emit then  '.' emit  r@ negate zeros
  dup r> 0 max min /string type ;

: .exponent ( n -- )  'E' emit dec. ;

\ 14 digits, or 15 to show a whole number of that length.
: literal-digits ( -- u ) ( F: r -- r )  fdup fabs flog 14 s>f f< if 14 else 15 then ;

\ Prints a float as source text spells it.
: .float-literal ( F: r -- )
  literal-digits significand 0= ?exit
  >r -zeros 1 max  r@ -4 16 within if  r> 0  else  1 r> 1-  then  >r >r
  2dup r@ 0 max min type  r@ over - zeros
  dup r@ > if  '.' emit  r@ negate zeros  then  dup r> 0 max min /string type
  'e' emit  r> ?dup if  0 dec.r  then  space ;

public
: f. ( F: r -- )  precision significand if  >r -zeros r> .pointed space  then ;
: fs. ( F: r -- )  precision significand if  >r 1 .pointed  r> 1- .exponent  then ;
: fe. ( F: r -- )  precision significand if  1- 3 /mod >r 1+ .pointed  r> 3 * .exponent  then ;

\ In a field of WIDTH characters, with so many decimals if that shows enough significant digits.
: f>str-rdp ( width decimals digits -- c-addr u ) ( F: r -- )
  2>r  <<# dup reserve swap #>>  2dup 2r> f>buf-rdp ;
: f.rdp ( width decimals digits -- ) ( F: r -- )  f>str-rdp type ;
