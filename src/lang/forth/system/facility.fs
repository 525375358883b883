\ The Facility word set, for a terminal that speaks ANSI's escape sequences.

internal
: csi ( -- )  #esc emit '[' emit ;

public
: at-xy ( column row -- )  csi 1+ 0 dec.r ';' emit 1+ 0 dec.r 'H' emit ;
: page  ( -- )  csi ." 2J" 0 0 at-xy ;
: ms    ( u -- )  sleep throw ;
: emit? ( -- flag )  true ;
: bell  ( -- )  #bell emit ;

\ A special key's event is a number above every character.
internal
256 constant first-special
: special ( n "name" -- n' )  dup constant 1+ ;

public
first-special
special k-up      special k-down    special k-right   special k-left
special k-home    special k-insert  special k-delete  special k-end
special k-prior   special k-next
special k-f1      special k-f2      special k-f3      special k-f4
special k-f5      special k-f6      special k-f7      special k-f8
special k-f9      special k-f10     special k-f11     special k-f12
internal
constant k-unknown

public
1 16 lshift constant k-shift-mask
1 17 lshift constant k-alt-mask
1 18 lshift constant k-ctrl-mask

internal
\ Keys whose sequence is ESC [ N ~
: numbered-key ( n -- event )
  dup 1 7 within if  1- k-home + exit  then
  dup 11 16 within if  11 - k-f1 + exit  then
  dup 17 22 within if  17 - k-f6 + exit  then
  dup 23 25 within if  23 - k-f11 + exit  then
  drop k-unknown ;

\ Keys whose sequence ends in a letter
: lettered-key ( char -- event )
  dup 'A' 'E' within if  'A' - k-up + exit  then
  dup 'P' 'T' within if  'P' - k-f1 + exit  then
  case  'H' of k-home endof  'F' of k-end endof  k-unknown swap  endcase ;

: read-parameter ( -- n char )
  0 begin key dup digit 10 u< while  digit swap 10 * +  repeat ;

: read-sequence ( -- event )
  read-parameter dup ';' = if  drop read-parameter swap 1- 7 and k-shift-mask *  else  0  then
  >r dup '~' = if  drop numbered-key  else  nip lettered-key  then  r> or ;

public
: ekey ( -- event )
  key dup #esc = if  key? if
    drop key dup '[' = over 'O' = or if  drop read-sequence  else  k-alt-mask or  then
  then then ;

: ekey?     ( -- flag )  key? ;
: ekey>char ( event -- event false | char true )  dup first-special u< ;
: ekey>fkey ( event -- event flag )  dup first-special u>= ;
