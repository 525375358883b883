\ The Search-order word set. Past the system's own, a word list is the xt of a word made for it,
\ so that ORDER can name it and a marker takes it away.

public
forth-wid constant forth-wordlist

: wordlist    ( -- wid )  0 0 0 constant-word new-word throw ;
: get-current ( -- wid )  current @ ;
: set-current ( wid -- )  current ! ;

: search-wordlist ( c-addr u wid -- 0 | xt 1 | xt -1 )
  find-name-in dup if  dup name>interpret  swap immediate? if 1 else -1 then  then ;

: get-order ( -- wid_n ... wid_1 n )  0 #order @ -do  context i 1- cells + @  1 -loop  #order @ ;

: set-order ( wid_n ... wid_1 n -- )
  dup -1 = if  drop forth-wid dup 2  then
  dup max-order u> order-overflow ?throw
  dup #order !  context swap cells bounds ?do  i !  cell +loop ;

internal
: ?order ( -- )  #order @ 0= order-underflow ?throw ;
: first! ( wid -- )  #order @ 1 max #order !  context ! ;

public
: >order      ( wid -- )  >r get-order r> swap 1+ set-order ;
: also        ( -- )  ?order context @ >order ;
: previous    ( -- )  ?order get-order nip 1- set-order ;
: only        ( -- )  -1 set-order ;
: seal        ( -- )  ?order 1 #order ! ;
: forth       ( -- )  forth-wid first! ;
: definitions ( -- )  ?order context @ set-current ;
: vocabulary  ( "name" -- )  create latestxt ,  does> @ first! ;
synonym root forth

: traverse-wordlist ( i*x xt wid -- j*x )
  2>r 0 begin
    r@ older-word dup while
    2r@ drop over >r execute r> swap 0=
  until then
  drop 2rdrop ;

: .name ( nt -- )  name>string type space ;
synonym id. .name
synonym .id .name

internal
: .wordlist ( wid -- )
  dup forth-wid = if  drop ." Forth " exit  then
  dup >name if .name else hex. then ;

public
: order ( -- )  get-order 0 ?do .wordlist loop  4 spaces  get-current .wordlist ;
