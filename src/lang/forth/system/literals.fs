\ Numbers and strings in source text.

public
variable dpl   \ The digits after the point of the latest number, or -1.
: decimal ( -- )  10 base ! ;
: hex     ( -- )  16 base ! ;

internal
32 constant case-bit

\ A character that is no digit gives a value that is too large for any base.
: digit ( char -- u )
  dup '0' - dup 10 u< if  nip exit  then
  drop case-bit or 'a' -  dup 26 u< if  10 +  else  drop -1  then ;

: first-char ( c-addr u -- char | -1 )  if c@ else drop -1 then ;
: digit-next? ( c-addr u base -- flag )  >r first-char digit r> u< ;
: take ( c-addr u char -- c-addr' u' flag )
  >r 2dup first-char r> =  dup if  >r 1 /string r>  then ;

: accumulate ( ud digit base -- ud' )  swap >r  tuck * >r um* r> +  r> 0 d+ ;

: take-digits ( ud c-addr u base -- ud' c-addr' u' )
  >r begin dup while  over c@ digit dup r@ u< while
    r@ 2swap 2>r accumulate 2r>  1 /string
  repeat drop then rdrop ;

: 0x? ( c-addr u -- flag )
  2 > if  dup c@ '0' =  swap 1+ c@ case-bit or 'x' = and  else  drop false  then ;

: take-base ( c-addr u -- c-addr' u' base )
  '$' take if 16 exit then
  '#' take if 10 exit then
  '&' take if 10 exit then
  '%' take if 2 exit then
  2dup 0x?  'x' digit base @ >= and if  2 /string 16 exit  then
  base @ ;

: take-digit-groups ( ud c-addr u base -- ud' c-addr' u' )
  >r begin  r@ take-digits  dup while  '_' take 0=  until then  rdrop ;

\ Whether a digit comes first, or after a point.
: starts-number? ( c-addr u base -- flag )  >r '.' take drop r> digit-next? ;

\ #CELLS is 1 for a single number, 2 for one with a point, and 0 for what is no number.
: text>unsigned ( c-addr u base -- ud #cells )
  >r  2dup r@ starts-number? 0= if  rdrop 2drop 0 0 0 exit  then
  0 0 2swap r@ take-digit-groups
  dup 0= if  rdrop 2drop 1 exit  then
  begin '.' take while  dup dpl !  2dup first-char '.' <> while  r@ take-digit-groups  repeat then
  rdrop nip if  -1 dpl !  0  else  2  then ;

: character? ( c-addr u -- flag )
  ''' take 0= if  2drop false exit  then
  dup 0= if  nip exit  then
  2dup first-xchar nip /string  ''' take drop  nip 0= ;

: apply-sign ( ud #cells negative? -- d #cells )  over and if  >r dnegate r>  then ;

\ One minus sign may come before the prefix of the base, or after it.
: text>integer ( c-addr u -- d #cells )
  -1 dpl !  '-' take >r
  2dup character? if  1 /string first-xchar drop 0 1  r> apply-sign exit  then
  take-base -rot  r> dup 0= if  drop '-' take  then  >r
  rot text>unsigned  r> apply-sign ;

\ Throws if the text is no float either, because that is the last thing that a name can be.
: text>float ( c-addr u -- bits )
  2dup true text>float-bits  base @ 10 = and if  nip nip  else  drop undefined 0  then ;

public
: >number    ( ud c-addr u -- ud' c-addr' u' )  base @ take-digits ;
: convert    ( ud c-addr -- ud' c-addr' )  1+ -1 >number drop ;
: s>number?  ( c-addr u -- d flag )  text>integer 0<> ;
: s>number   ( c-addr u -- d )  text>integer drop ;
: s>unumber? ( c-addr u -- ud flag )  s>number? ;
: snumber?   ( c-addr u -- 0 | n -1 | d 0> )
  text>integer case
    0 of 2drop 0 endof
    1 of drop -1 endof
    dpl @ 1+ swap
  endcase ;

\ Strings. Compiled ones live in data space, and interpreted ones on the heap, for good.
internal
: address, ( addr -- )  data-origin @ - %address op, ;
: quoted   ( "text" -- c-addr u )  '"' parse-to-byte ;

public
: save-mem ( addr u -- addr' u )  dup allocate throw swap  2dup 2>r move 2r> ;
: sliteral ( c-addr u -- )  here address,  dup lit,  mem, align ; immediate compile-only

: s" ( "text" -- c-addr u )  quoted save-mem ;
:noname ( "text" -- )  quoted postpone sliteral ; compiles s"

: c" ( "text" -- )  quoted ?counted  here address,  s, ; immediate compile-only
: ," ( "text" -- )  quoted ?counted string, ;

: abort" ( "text" -- )
  postpone if  postpone s"  aborted-with-message lit, postpone explain postpone throw  postpone then
; immediate compile-only

internal
: take-char ( c-addr u -- c-addr' u' char )  2dup first-char >r  dup if 1 /string then  r> ;

\ Takes a number of at most N digits.
: take-code ( c-addr u n base -- c-addr' u' x )
  >r  third third + >r  min 0 0 2swap  r> r> swap >r take-digits drop
  r> over -  2swap drop ;

: take-utf16 ( c-addr u -- c-addr' u' x )  4 16 take-code ;

55296 constant high-surrogates
56320 constant low-surrogates
: surrogate? ( x first -- flag )  swap -1024 and = ;

\ Merges X with the \uXXXX that follows, if the two are a surrogate pair.
: take-surrogate-pair ( c-addr u x -- c-addr' u' xchar )
  dup high-surrogates surrogate? 0= ?exit
  >r  2dup '\' take >r 'u' take r> and >r  take-utf16  dup low-surrogates surrogate? r> and if
    low-surrogates -  r> high-surrogates - 10 lshift or  65536 +  >r 2nip r>
  else  drop 2drop r>  then ;

: ?code-point ( x -- xchar )  dup 1114111 u> invalid-number ?throw ;

\ A lowercase letter that is no escape keeps its backslash.
: escaped, ( char -- )
  case
    'a' of 7 endof    'b' of 8 endof    'e' of 27 endof   'f' of 12 endof
    'l' of 10 endof   'n' of 10 endof   'q' of '"' endof  'r' of 13 endof
    't' of 9 endof    'v' of 11 endof   'z' of 0 endof    'm' of 13 c, 10 endof
    dup 'a' 'z' 1+ within if  '\' c,  then  dup
  endcase c, ;

\ Appends what the text after a backslash stands for.
: escape, ( c-addr u -- c-addr' u' )
  dup 0= unterminated-string ?throw
  'x' take if  2 16 take-code c, exit  then
  'u' take if  take-utf16 take-surrogate-pair xc, exit  then
  'U' take if  8 16 take-code ?code-point xc, exit  then
  2dup 8 digit-next? if  3 8 take-code c,  else  take-char escaped,  then ;

\ Appends the parse area up to a quote, and says whether there was one.
: unescaped, ( "text" -- flag )
  parse-area tuck -
  begin  take-char dup '"' <> over 0>= and while
    dup '\' = if  drop escape,  else  c,  then
  repeat
  nip swap source drop - >in !  0>= ;

\ Goes on to the next line, and skips up to INDENT spaces.
: continue-string ( indent -- flag )
  10 c,  next-line dup if  source 2swap >r min tuck bl skip nip - >in !  r>  else  nip  then ;

\ These leave the text just past the end of data space.
: release-text ( c-addr -- c-addr u )  here over -  dup negate allot ;

: quoted-with-escapes ( "text" -- c-addr u )
  here unescaped, >r release-text  r> 0= unterminated-string ?throw ;

: quoted-lines ( "text" -- c-addr u )
  here  token 2@  >in @ 1- >r
  begin unescaped, 0= while
    r@ continue-string 0= if  token 2!  dp !  unterminated-string throw  then
  repeat
  rdrop 2drop release-text ;

public
: s\" ( "text" -- c-addr u )  quoted-with-escapes save-mem ;
:noname ( "text" -- )  quoted-with-escapes postpone sliteral ; compiles s\"
