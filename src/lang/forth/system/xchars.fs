\ Extended characters, in UTF-8. The parser has XC@+ already.

public
: xc-size ( xchar -- u )  dup 128 u>=  over 2048 u>= +  swap 65536 u>= +  1 swap - ;
: x-size  ( addr u -- u' )  if  c@ sequence-size  else  drop 0  then ;
: xchar+  ( addr -- addr' )  dup c@ sequence-size + ;
: xchar-  ( addr -- addr' )  begin 1- dup c@ continuation? 0= until ;
: xc@     ( addr -- xchar )  xc@+ nip ;

: xc!+ ( xchar addr -- addr' )
  over xc-size  2dup + >r  dup 1 = if  drop c! r> exit  then
  >r  dup r@ + 1- over 1+ swap do  over 63 and 128 or i c!  swap 6 rshift swap  -1 +loop
  swap -256 r> rshift or swap c!  r> ;

: xc!+? ( xchar addr u -- addr' u' flag )
  third xc-size over u> if  rot drop false  else  over + -rot xc!+ tuck - true  then ;

: +x/string ( addr u -- addr' u' )  2dup x-size /string ;
: x\string- ( addr u -- addr u' )  over + xchar- over - ;
: -trailing-garbage ( addr u -- addr u' )
  dup if  2dup x\string-  2dup + xchar+ >r  2over + r> = if 2drop else 2nip then  then ;

: xc,   ( xchar -- )  here over xc-size allot xc!+ drop ;

internal
variable delimiter   \ Its UTF-8 bytes.

public
\ Text that is not UTF-8 may hold the delimiter as a single byte.
: parse ( xchar "text" -- c-addr u )
  dup 128 < if  parse-to-byte exit  then
  parse-area tuck -  third delimiter xc!+ delimiter tuck - search 0= if
    2drop parse-to-byte exit
  then
  drop parse-area nip tuck -  rot xc-size over + >in +! ;
