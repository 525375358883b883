\ The String word set. The kernel has CMOVE, CMOVE>, COMPARE and SEARCH.

public
: blank ( c-addr u -- )  bl fill ;
: -trailing ( c-addr u -- c-addr u' )  begin dup while 2dup + 1- c@ bl = while 1- repeat then ;

: toupper ( char -- char' )  dup 'a' 'z' 1+ within case-bit and - ;
: tolower ( char -- char' )  dup 'A' 'Z' 1+ within case-bit and + ;

: str= ( c-addr1 u1 c-addr2 u2 -- flag )  compare 0= ;
: str< ( c-addr1 u1 c-addr2 u2 -- flag )  compare 0< ;
: string-prefix? ( c-addr1 u1 c-addr2 u2 -- flag )  tuck 2>r min 2r> str= ;
: string-suffix? ( c-addr1 u1 c-addr2 u2 -- flag )  tuck 2>r over swap - 0 max /string 2r> str= ;

: capscompare ( c-addr1 u1 c-addr2 u2 -- n )
  rot 2dup swap - sgn >r  min 0 ?do
    over i + c@ toupper  over i + c@ toupper -  ?dup if  nip nip sgn unloop rdrop exit  then
  loop 2drop r> ;

: cstring>sstring ( c-addr -- c-addr u )  dup -1 0 scan drop over - ;
: +place ( c-addr u c-addr' -- )
  tuck c@ max-counted swap - min swap  2dup 2>r  count + swap move  2r> tuck c@ + swap c! ;

\ Strings on the heap
: extend-mem ( addr u1 u2 -- addr2 addr' u1+u2 )
  over >r + dup >r resize throw  2r> >r over + swap r> ;
: append ( c-addr1 u1 c-addr2 u2 -- c-addr u )  tuck 2>r extend-mem  rot 2r> rot swap move ;
: s+     ( c-addr1 u1 c-addr2 u2 -- c-addr u )  2swap save-mem 2swap append ;

\ A string variable holds 0, or the address of a length and the text after it.
: $@    ( addr -- c-addr u )  @ dup if  dup cell+ swap @  else  0  then ;
: $@len ( addr -- u )  $@ nip ;
: $free ( addr -- )  dup @ free throw  off ;
: $!len ( u addr -- )  dup >r @ over cell+ resize throw  dup r> !  ! ;
: $!    ( c-addr u addr -- )
  dup @ >r  dup off  2dup $!len  $@ drop swap move  r> free throw ;
: $+!   ( c-addr u addr -- )
  >r save-mem  r@ $@len 2dup + r@ $!len  r> $@ drop +  third >r swap move  r> free throw ;
: c$+!  ( char addr -- )  dup $@len 1+ over $!len  $@ + 1- c! ;
: $init ( addr -- )  dup off  0 swap $!len ;
: $.    ( addr -- )  $@ type ;
: $split ( c-addr u char -- c-addr u1 c-addr2 u2 )
  >r 2dup r> scan  dup >r dup if 1 /string then  2swap r> - 2swap ;
synonym $off $free

internal
\ A string variable as a stack of items
: $grow ( n addr -- )  tuck $@len + swap $!len ;
: $top  ( size addr -- item )  $@ + swap - ;

\ Substitutions. Each is a constant in a word list of their own, and points to a string variable.
3 constant substitution-wid

: substitution ( c-addr u -- addr | 0 )  substitution-wid find-name-in dup if execute then ;

: new-substitution ( c-addr u -- addr )
  cell allocate throw  dup off  dup >r
  current @ >r  substitution-wid current !  constant-word new-word  r> current !  throw drop  r> ;

variable original
variable result-start
variable result-room   \ Negative once the result has overflowed.
variable result-size

: +result ( c-addr u -- )
  dup negate result-room +!  result-room @ 0< if  2drop exit  then
  result-start @ result-size @ +  over result-size +!  swap move ;

\ Appends what %NAME% stands for, and says whether that was a substitution.
: +substituted ( c-addr u -- flag )
  dup 0= if  2drop s" %" +result false exit  then
  2dup substitution ?dup if  nip nip $@ +result true  else  -1 /string 1+ +result false  then ;

: up-to-% ( c-addr u -- c-addr' u' c-addr u'' )  2dup '%' scan  2swap third - ;

public
: replaces ( c-addr u name-addr name-u -- )
  2dup substitution ?dup if nip nip else new-substitution then  $! ;

: substitute ( c-addr u buffer size -- buffer u' n )
  result-room !  result-start !  result-size off
  original $!  original $@   \ The buffer may overlap the string.
  0 >r begin
    up-to-% +result  dup while
    2dup 1 /string up-to-% third while
    +substituted r> swap - >r  2nip 1 /string
  repeat  2drop 2drop  then
  +result  result-start @ result-size @  r> result-room @ 0< if drop result-too-long then ;

: unescape ( c-addr u buffer -- buffer u' )
  dup 2swap bounds ?do
    i c@ '%' = if  '%' over c! 1+  then  i c@ over c! 1+
  loop over - ;
