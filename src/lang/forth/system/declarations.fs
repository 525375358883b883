\ Declaring locals. The size of a local buffer is Forth code, so this follows the text interpreter.

internal
: type-named ( c-addr u -- c-addr u type | c-addr u -1 )
  s" w:" is? if  cell-local exit    then  s" w^" is? if  cell-local by-address + exit    then
  s" c:" is? if  char-local exit    then  s" c^" is? if  char-local by-address + exit    then
  s" d:" is? if  double-local exit  then  s" d^" is? if  double-local by-address + exit  then
  s" f:" is? if  float-local exit   then  s" f^" is? if  float-local by-address + exit   then
  s" xt:" is? if xt-local else -1 then ;

: buffer-name? ( c-addr u -- flag )  + 1- c@ '[' = ;

: parse-buffer-size ( "size ]" -- u )
  ']' parse? 0= abort" the size of a local buffer must end with ] on the same line"
  depth >r  postpone [ evaluate ]
  depth 1+ r> <> abort" the size of a local buffer must be one number"
  dup max-stack-cells #pinned @ - cells u> abort" the local buffers of a word exceed 8 MiB" ;

: add-typed-local ( c-addr u type -- )  dup type-size add-local ;

\ ADDRESSABLE: only permits ADDR, which this system lacks.
: declare ( c-addr u -- )
  s" addressable:" is? if  2drop declared  then
  type-named dup 0>= if  >r 2drop declared r> add-typed-local exit  then  drop
  2dup buffer-name? if  buffer-local by-address + parse-buffer-size add-local exit  then
  cell-local add-typed-local ;

\ Declares locals up to the next | or -- or the end, and returns that.
: declare-group ( -- c-addr u )
  begin  declared s" :} } | --" among? 0= while  declare  repeat ;

\ The last local takes the top of its stack.
: take-arguments, ( first -- )  #locals @ -do  i 1- local store-local,  1 -loop ;
: zero-locals,    ( first -- )  #locals @ swap ?do  i local zero-local,  loop ;

public
: {: ( "arguments | others -- comment :}" -- )
  #locals @ >r declare-group r> take-arguments,
  s" |" is? if  2drop #locals @ >r declare-group r> zero-locals,  then
  begin s" :} }" among? 0= while 2drop next-token repeat 2drop ; immediate compile-only

: { ( "arguments | others -- comment }" -- )  postpone {: ; immediate compile-only

: (local) ( c-addr u -- )
  dup if  cell-local add-typed-local  #locals @ 1- local store-local,  else  2drop  then ;

: locals| ( "names |" -- )
  begin declared s" |" is? 0= while (local) repeat 2drop ; immediate compile-only

: scope    ( -- scope-sys )  dest-kind mark ; immediate compile-only
: endscope ( scope-sys -- )  dup dest-kind ?kind narrow-scope drop ; immediate compile-only
