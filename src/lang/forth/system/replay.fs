\ Going back in the input: SAVE-INPUT, and Gforth's loops for the text interpreter.

public
: save-input ( -- x1 x2 x3 x4 4 )  >in @ blk @ current-line 4 ;

: restore-input ( x1 ... xn n -- failed? )
  dup 4 <> if  0 ?do drop loop true exit  then
  drop return-to-line 0= if  2drop true exit  then
  ?dup if enter-block then  >in !  false ;

internal
variable replays   \ A stack in a string variable, with an item for each loop that is running.

0
  4 cells +field >saved-input
  field: >index
  field: >limit
constant /replay

: replay ( -- addr )  replays $@len 0= mismatch ?throw  /replay replays $top ;

: begin-replay ( limit index -- )
  /replay replays $grow  replay >index !  replay >limit !
  save-input drop  replay >saved-input 2!  replay >saved-input 2 cells + 2! ;

: end-replay ( -- )  replay drop  /replay negate replays $grow ;

: replay-if ( flag -- )
  0= if  end-replay exit  then
  replay >saved-input dup 2 cells + 2@ rot 2@ 4 restore-input invalid-position ?throw ;

\ Skips to the word that ends this loop.
: skip-loop ( -- )
  1 begin dup while
    next-token  s" [do] [?do] [for] [begin]" among? >r
    s" [loop] [+loop] [next] [until] [again] [repeat]" among? nip nip  r> - +
  repeat drop ;

public
: [do]  ( limit index -- )  begin-replay ; immediate
: [?do] ( limit index -- )  2dup = if  2drop skip-loop  else  begin-replay  then ; immediate
: [for] ( n -- )  0 swap begin-replay ; immediate
: [i]   ( -- n )  replay >index @  state @ if lit, then ; immediate

: [+loop] ( n -- )
  replay >index @ replay >limit @ -  over replay >index +!
  2dup + over xor -rot xor and 0>= replay-if ; immediate

: [loop] ( -- )  1 postpone [+loop] ; immediate
: [next] ( -- )  -1 postpone [+loop] ; immediate

: [begin]  ( -- )  0 0 begin-replay ; immediate
: [until]  ( flag -- )  0= replay-if ; immediate
: [again]  ( -- )  true replay-if ; immediate
: [while]  ( flag -- )  0= if  end-replay skip-loop  then ; immediate
synonym [repeat] [again]
