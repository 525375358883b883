\ The Programming-tools word set, and what the prompt prints.

internal
80 constant /line
10 constant max-shown

: .depth ( n -- )  '<' emit 0 dec.r ." > " ;

\ Prints the top N items, the deepest first.
: .cells  ( n -- )  0 swap -do  i 1- pick .  1 -loop ;
: .floats ( n -- )  0 swap -do  i 1- fpick f.  1 -loop ;

: .top ( depth xt -- )  >r  dup .depth  dup max-shown > if ." ... " then  max-shown min r> execute ;

: .status ( -- )
  state @ ?exit
  ." ok"
  depth if  space depth ['] .cells .top  then
  fdepth if  depth 0= if space then  ." F:" fdepth ['] .floats .top  then
  cr ;

: .hex ( u #digits -- )  >r 0 <<# r> 0 do # loop #> #>> type ;
: printable ( char -- char' )  dup bl 127 within 0= if drop '.' then ;

16 constant /dump-line
: dump-line ( addr u -- )
  over 12 .hex ." : "
  2dup bounds ?do  i c@ 2 .hex space  loop
  /dump-line over - 3 * 1+ spaces
  bounds ?do  i c@ printable emit  loop cr ;

: dump-lines ( addr u -- )
  begin dup 0> while  2dup /dump-line min dump-line  /dump-line /string  repeat 2drop ;

: list-name ( column nt -- column' true )
  name>string rot over + 1+  dup /line > if  cr drop dup 1+  then  -rot type space true ;

public
: .s     ( -- )  depth .depth  depth .cells ;
: f.s    ( -- )  fdepth .depth  0 fdepth -do  i 1- fpick .float-literal  1 -loop ;
: dump   ( addr u -- )  ?cr ['] dump-lines 16 base-execute ;
: words  ( -- )  ?order ?cr  0 ['] list-name context @ traverse-wordlist drop  cr ;
: see    ( "name" -- )  parse-nt show-code ;
: xt-see ( xt -- )  show-code ;
: locate ( "name" -- )  parse-nt show-source ;

internal
: .trace-line ( c-addr u line -- )  -rot type ':' emit 0 dec.r ." : " .s cr ;
: .trace      ( c-addr u line -- )  ['] .trace-line stderr outfile-execute ;

public
: ~~ ( -- )  source-place .trace ;
:noname ( -- )  source-place -rot postpone sliteral lit, postpone .trace ; compiles ~~

: n>r ( x1 ... xn n -- ) ( R: -- xn ... x1 n )
  r> swap dup begin dup while  fourth >r 2>r nip 2r> 1-  repeat drop >r >r ; compile-only
: nr> ( -- x1 ... xn n ) ( R: xn ... x1 n -- )
  r> r> dup begin dup while  r> swap 2swap rot 1-  repeat drop swap >r ; compile-only

\ Conditional compilation
: defined     ( "name" -- flag )  required-name 2dup find-local -rot find-name or 0<> ;
: [defined]   ( "name" -- flag )  defined ; immediate
: [undefined] ( "name" -- flag )  defined 0= ; immediate

internal
\ The nesting of [IF]s after this token.
: nesting ( n c-addr u -- n' )
  over c@ '[' <> if  2drop exit  then
  s" [if] [ifdef] [ifundef]" among? if  2drop 1+ exit  then
  s" [then] [endif]" among? if  2drop 1- exit  then
  s" [else]" same-name? over 1 = and + ;

public
: [else] ( -- )
  token-offset 1 begin dup while
    parse-name dup if  nesting  else  2drop over skip-on? and  then
  repeat 2drop ; immediate

: [if]      ( flag -- )  0= if postpone [else] then ; immediate
: [ifdef]   ( "name" -- )  defined postpone [if] ; immediate
: [ifundef] ( "name" -- )  defined 0= postpone [if] ; immediate
: [then]    ( -- ) ; immediate
synonym [endif] [then]

\ Assertions
variable assert-level  1 assert-level !

internal
: begin-assertion ( level -- )  assert-level @ > if postpone ( then ;
: check-assertion ( flag -- )  0= abort" failed assertion" ;

public
: assert0( ( -- )  0 begin-assertion ; immediate compile-only
: assert1( ( -- )  1 begin-assertion ; immediate compile-only
: assert2( ( -- )  2 begin-assertion ; immediate compile-only
: assert3( ( -- )  3 begin-assertion ; immediate compile-only
: )        ( -- )  postpone check-assertion ; immediate compile-only
synonym assert( assert1(
