\ Integer arithmetic beyond the kernel's, and the Double-number word set. Division is floored.

public
: abs  ( n -- u )  dup negate max ;
: umin ( u1 u2 -- u )  2dup u> if swap then drop ;
: umax ( u1 u2 -- u )  2dup u< if swap then drop ;
: sgn  ( n -- -1|0|1 )  dup 0< swap 0> - ;
: u/   ( u1 u2 -- u )  u/mod nip ;
: umod ( u1 u2 -- u )  u/mod drop ;
: rol  ( x u -- x' )  negate ror ;
: /mods ( n1 n2 -- rem quot )  2dup mods -rot /s ;

: s>d     ( n -- d )  dup 0< ;
: d>s     ( d -- n )  drop ;
: d+      ( d1 d2 -- d )  rot + >r  over +  tuck u>  r> swap - ;
: d-      ( d1 d2 -- d )  rot swap - >r  2dup u<  r> + >r  - r> ;
: m+      ( d n -- d' )  s>d d+ ;
: dnegate ( d -- d' )  0 0 2swap d- ;
: dabs    ( d -- ud )  dup 0< if dnegate then ;
: d2*     ( d -- d' )  2dup d+ ;
: d2/     ( d -- d' )  dup 63 lshift  rot 1 rshift or  swap 2/ ;

: d0=  ( d -- flag )  or 0= ;
: d0<> ( d -- flag )  or 0<> ;
: d0<  ( d -- flag )  nip 0< ;
: d0>= ( d -- flag )  nip 0>= ;
: d=   ( d1 d2 -- flag )  rot xor -rot xor d0= ;
: d<>  ( d1 d2 -- flag )  d= 0= ;
: d<   ( d1 d2 -- flag )  rot 2dup = if 2drop u< else > nip nip then ;
: du<  ( ud1 ud2 -- flag )  rot 2dup = if 2drop u< else u> nip nip then ;
: d>   ( d1 d2 -- flag )  2swap d< ;
: d<=  ( d1 d2 -- flag )  d> 0= ;
: d>=  ( d1 d2 -- flag )  d< 0= ;
: du>  ( ud1 ud2 -- flag )  2swap du< ;
: du<= ( ud1 ud2 -- flag )  du> 0= ;
: du>= ( ud1 ud2 -- flag )  du< 0= ;
: d0>  ( d -- flag )  0 0 d> ;
: d0<= ( d -- flag )  d0> 0= ;
: dmin ( d1 d2 -- d )  2over 2over d> if 2swap then 2drop ;
: dmax ( d1 d2 -- d )  2over 2over d< if 2swap then 2drop ;

internal
: ?negate ( n sign -- n' )  0< if negate then ;
: signed  ( u sign -- n )  0< if  negate dup 0>  else  dup 0<  then  out-of-range ?throw ;
: single? ( d -- flag )  swap 0< = ;

\ Triple-cell numbers, for M*/
: ut*    ( ud u -- ut )  tuck um* 2>r  um* 0  2r> d+ ;
: ut/mod ( ut u -- rem ud )  dup >r um/mod  r> swap >r um/mod  r> ;

public
: ud/mod ( ud u -- rem ud' )  over if  0 swap ut/mod  else  nip u/mod 0  then ;

: sm/rem ( d n -- rem quot )
  2dup xor >r  over >r  abs >r dabs r> um/mod
  swap r> ?negate  swap r> signed ;

: fm/mod ( d n -- rem quot )
  >r  2dup single? if  drop r> /mod exit  then
  r@ sm/rem  over 0<> third r@ xor 0< and if
    1-  dup 0>= out-of-range ?throw  r@ under+
  then  rdrop ;

: */mod ( n1 n2 n3 -- rem quot )  >r m* r> fm/mod ;
: */    ( n1 n2 n3 -- quot )  */mod nip ;

: m*/ ( d n1 n2 -- d' )
  third third xor over xor >r  abs >r  abs >r dabs r> ut*  r> ut/mod
  rot r> 0< if  0<> 1 and m+ dnegate  else  drop  then ;
