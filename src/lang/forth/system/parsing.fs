\ Taking text from the input buffer.

public
: source    ( -- c-addr u )  input-buffer 2@ ;
: source-id ( -- 0 | -1 | fileid )  input-id @ ;

internal
64 constant /block-line

: parse-area ( -- end addr )  source 2dup + -rot  >in @ umin + ;

: skip-blanks ( end addr -- end addr' )  begin 2dup > while dup c@ bl <= while 1+ repeat then ;
: skip-name   ( end addr -- end addr' )  begin 2dup > while dup c@ bl > while 1+ repeat then ;

\ Moves >IN past the text from START to STOP, and past the delimiter if there is one.
: consume ( start end stop -- c-addr u )  tuck 1+ min  source drop - >in !  over - ;

public
: scan ( c-addr u char -- c-addr' u' )
  >r begin dup while over c@ r@ <> while 1 /string repeat then rdrop ;
: skip ( c-addr u char -- c-addr' u' )
  >r begin dup while over c@ r@ = while 1 /string repeat then rdrop ;

: parse-name ( "name" -- c-addr u )  parse-area skip-blanks tuck skip-name consume  2dup token 2! ;

internal
: parse-to-byte ( char "text" -- c-addr u )
  >r parse-area swap  2dup over - r> scan drop  consume ;

: required-name ( "name" -- c-addr u )  parse-name dup 0= name-missing ?throw ;

\ Parses like PARSE, and says whether the delimiter was there.
: parse? ( char "text" -- c-addr u flag )  parse-to-byte  2dup + source + < ;

\ Goes on to the next line of what is being skipped, which began at this offset.
: skip-on? ( offset -- flag )  next-line  dup if nip else swap warn-of-unclosed then ;

: comment-ends? ( "comment" -- flag )  ')' parse? nip nip ;

: line-end? ( char -- flag )  dup 10 = swap 13 = or ;

\ Only a string for EVALUATE holds several lines. Parsing the latest name may have consumed the end
\ of its line.
: skip-to-line-end ( "text" -- )
  source-id -1 <> if  source nip >in !  exit  then
  parse-area dup source drop > +
  begin 2dup > while dup c@ line-end? 0= while 1+ repeat then  nip source drop - >in ! ;

: continuation? ( byte -- flag )  192 and 128 = ;

\ The length of the UTF-8 sequence that starts with this byte.
: sequence-size ( byte -- u )  dup 192 >=  over 224 >= +  swap 240 >= +  1 swap - ;

public
: xc@+ ( addr -- addr' xchar )
  count dup sequence-size  dup 1 = if  drop exit  then
  tuck 127 swap rshift and  swap
  begin 1- dup while  >r  6 lshift >r count 63 and r> or  r>  repeat drop ;

internal
\ Text that is not UTF-8 is taken byte by byte.
: first-xchar ( c-addr u -- xchar size )
  over c@ sequence-size tuck >= if  swap xc@+ nip swap  else  drop c@ 1  then ;

public
: char ( "name" -- xchar )  required-name first-xchar drop ;

\ A comment goes on over the lines of a file, but a slip at the prompt costs only one.
: ( ( "comment" -- )
  comment-ends? source-id 0= or if exit then
  token-offset  begin dup skip-on? while comment-ends? until then  drop ; immediate

: \ ( "comment" -- )
  blk @ if  token 2@ drop source drop -  /block-line 1- or 1+  >in !  else  skip-to-line-end  then
; immediate
