\ Counted loops and CASE. A running loop keeps its limit, then its index, on the return stack.

internal
\ Compiles a branch to the end of the loop. Until that is known, it points at the previous one.
: leave-by, ( op -- )  draft-size  leaves @ rot op,  leaves ! ;

: open-loop  ( -- outer-leaves )  leaves @  nowhere leaves ! ;
: close-loop ( outer-leaves -- )
  leaves @ begin dup nowhere <> while land-here repeat drop  leaves ! ;

: loop-start ( index tag -- index )  dup do-kind ?kind narrow-scope ;

\ Ends a loop on a flag that the code before has computed.
: until-done, ( do-sys -- )  loop-start %?branch op,  postpone unloop  close-loop ;

: at-least  ( limit start -- limit' start )  tuck max swap ;
: uat-least ( limit start -- limit' start )  tuck umax swap ;
: at-most   ( limit start -- limit' start )  tuck min swap ;
: uat-most  ( limit start -- limit' start )  tuck umin swap ;

\ Done if INDEX - LIMIT - 1 is below U. INVERT of the limit is loop-invariant.
: step-down ( u limit index -- done? limit index' )
  over invert over + fourth u< >r  rot -  r> -rot ;

public
: do    ( -- do-sys )  open-loop postpone 2>r  do-kind mark ; immediate compile-only
: ?do   ( -- do-sys )  open-loop %?do leave-by,  do-kind mark ; immediate compile-only
: loop  ( do-sys -- )  loop-start %loop op,  close-loop ; immediate compile-only
: +loop ( do-sys -- )  loop-start %+loop op,  close-loop ; immediate compile-only
: leave ( -- )  postpone unloop  %branch leave-by, ; immediate compile-only
: ?leave ( -- )  postpone if postpone leave postpone then ; immediate compile-only

: +do  ( -- do-sys )  postpone at-least postpone ?do ; immediate compile-only
: u+do ( -- do-sys )  postpone uat-least postpone ?do ; immediate compile-only
: -do  ( -- do-sys )  postpone at-most postpone ?do ; immediate compile-only
: u-do ( -- do-sys )  postpone uat-most postpone ?do ; immediate compile-only
: -loop ( do-sys -- )
  postpone 2r> postpone step-down postpone 2>r  until-done, ; immediate compile-only

: for  ( -- do-sys )  0 lit, postpone swap postpone do ; immediate compile-only
: next ( do-sys -- )  -1 lit, postpone +loop ; immediate compile-only

: case  ( -- case-sys )  case-kind mark ; immediate compile-only
: ?of   ( -- of-sys )  postpone if ; immediate compile-only
: of    ( -- of-sys )  postpone over postpone = postpone if postpone drop ; immediate compile-only
: endof ( of-sys -- orig )  postpone else ; immediate compile-only

internal
: close-case ( case-sys orig ... -- )  begin dup kind case-kind <> while resolve repeat 2drop ;

\ The index at which the innermost CASE began.
: case-start ( case-sys orig ... -- case-sys orig ... index )
  1 begin dup pick kind case-kind <> while 2 + repeat pick ;

public
: endcase   ( case-sys orig ... -- )  postpone drop close-case ; immediate compile-only
: next-case ( case-sys orig ... -- )  case-start %branch op,  close-case ; immediate compile-only
: contof ( of-sys -- )  case-start %branch op,  resolve ; immediate compile-only

: ?dup-if    ( -- orig )  postpone ?dup postpone if ; immediate compile-only
: ?dup-0=-if ( -- orig )
  postpone ?dup postpone 0= postpone if ; immediate compile-only
: ?exit  ( -- )  postpone if postpone exit postpone then ; immediate compile-only
: 2rdrop ( -- )  postpone rdrop postpone rdrop ; immediate compile-only

\ Not by way of SP0, since taking a stack's address slows down all compiled code.
public
: clearstack  ( i*x -- )  depth 0 ?do drop loop ;
: clearstacks ( i*x -- ) ( F: j*r -- )  clearstack  fdepth 0 ?do fdrop loop ;
