\ Conditionals and indefinite loops.
\
\ The control-flow stack is the data stack. Each item is two cells: an index into the definition,
\ and a tag. The tag says what kind of item it is, and how many locals were in scope there.

internal
variable #locals

\ Unlikely numbers, so that a stray cell is not taken for a tag
51001 constant orig-kind
51002 constant dest-kind
51003 constant do-kind
51004 constant case-kind
51005 constant colon-kind
51006 constant does-kind
51007 constant action-kind

-1 constant nowhere

: mark  ( kind -- index tag )  draft-size swap  #locals @ 16 lshift or ;
: kind  ( tag -- kind )  65535 and ;
: ?kind ( tag kind -- )  swap kind <> mismatch ?throw ;

\ A local that only some paths have defined goes out of scope where the paths meet.
: narrow-scope ( tag -- )  16 rshift  #locals @ min  #locals ! ;

: land-here ( index -- previous-target )  draft-size swap retarget throw ;

: forward,  ( op -- orig )  orig-kind mark  rot nowhere swap op, ;
: resolve   ( orig -- )  dup orig-kind ?kind  narrow-scope  land-here drop ;
: backward, ( dest op -- )  swap dest-kind ?kind  op, ;

public
: if     ( -- orig )  %?branch forward, ; immediate compile-only
: ahead  ( -- orig )  %branch forward, ; immediate compile-only
: then   ( orig -- )  resolve ; immediate compile-only
: endif  ( orig -- )  resolve ; immediate compile-only
: else   ( orig -- orig' )  %branch forward, 2swap resolve ; immediate compile-only
: begin  ( -- dest )  dest-kind mark ; immediate compile-only
: again  ( dest -- )  %branch backward, ; immediate compile-only
: until  ( dest -- )  %?branch backward, ; immediate compile-only
: while  ( dest -- orig dest )  %?branch forward, 2swap ; immediate compile-only
: repeat ( orig dest -- )  %branch backward, resolve ; immediate compile-only

: cs-pick ( item_u ... item_0 u -- item_u ... item_0 item_u )  2* 1+ dup >r pick r> pick ;
: cs-roll ( item_u ... item_0 u -- ... item_0 item_u )  2* 1+ dup >r roll r> roll ;
: cs-drop ( item -- )  2drop ;
: cs-swap ( item1 item2 -- item2 item1 )  2swap ;
