\ Characters and numbers, out and in.

public
input-fileid  constant stdin
output-fileid constant stdout
error-fileid  constant stderr
stdout value outfile-id

7  constant #bell
8  constant #bs
9  constant #tab
10 constant #lf
12 constant #ff
13 constant #cr
27 constant #esc
127 constant #del

: type    ( c-addr u -- )  outfile-id write-file throw ;
: emit    ( char -- )  outfile-id emit-file throw ;
: newline ( -- c-addr u )  s\" \n" ;
: cr      ( -- )  #lf emit ;
: space   ( -- )  bl emit ;
: spaces  ( n -- )  0 +do space loop ;

: .( ( "text" -- )  ')' parse type ; immediate
: ." ( "text" -- )  quoted type ;
:noname ( "text" -- )  postpone s" postpone type ; compiles ."
: .\" ( "text" -- )  quoted-with-escapes type ;
:noname ( "text" -- )  postpone s\" postpone type ; compiles .\"

: outfile-execute ( i*x xt fileid -- j*x )
  outfile-id >r  to outfile-id  catch  r> to outfile-id  throw ;

\ Pictured numeric output grows down from the end of its buffer. <<# starts a string inside
\ another, which is how . leaves a program's own picture alone.
internal
1024 constant /hold
/hold buffer: hold-buffer
variable #held
variable #outer   \ How many of those belong to outer pictures.

: held    ( -- c-addr )  hold-buffer /hold + #held @ - ;
: discard ( -- )  #held off  #outer off ;
: reserve ( u -- c-addr )
  dup /hold #held @ - u> if  discard picture-overflow throw  then  #held +!  held ;
: digit>char ( u -- char )  dup 10 < if '0' else 'A' 10 - then + ;

public
: <#    ( -- )  discard ;
: #>    ( ud -- c-addr u )  2drop held  #held @ #outer @ - ;
: <<#   ( -- )  #outer @ cell reserve !  #held @ #outer ! ;
: #>>   ( -- )
  #outer @ 0= out-of-range ?throw  #outer @ #held !  held @ #outer !  cell negate #held +! ;
: hold  ( char -- )  1 reserve c! ;
: holds ( c-addr u -- )  dup reserve swap move ;
: sign  ( n -- )  0< if '-' hold then ;
: #     ( ud -- ud' )  base @ ud/mod  rot digit>char hold ;
: #s    ( ud -- 0 0 )  begin # 2dup d0= until ;

internal
: type-right ( c-addr u width -- )  over - spaces type ;

public
: ud.r ( ud width -- )  >r <<# #s #> #>> r> type-right ;
: d.r  ( d width -- )  >r tuck dabs <<# #s rot sign #> #>> r> type-right ;
: .r   ( n width -- )  >r s>d r> d.r ;
: u.r  ( u width -- )  0 swap ud.r ;
: ud.  ( ud -- )  0 ud.r space ;
: d.   ( d -- )  0 d.r space ;
: .    ( n -- )  s>d d. ;
: u.   ( u -- )  0 ud. ;
: ?    ( addr -- )  @ . ;

: base-execute ( i*x xt base -- j*x )  base @ >r  base !  catch  r> base !  throw ;
: dec.  ( n -- )  ['] . 10 base-execute ;
: dec.r ( n width -- )  ['] .r 10 base-execute ;
: hex.  ( u -- )  '$' emit  ['] u. 16 base-execute ;

: key ( -- char )  read-key throw ;

: xhold ( xchar -- )  dup xc-size reserve xc!+ drop ;
: xemit ( xchar -- )  <<# xhold 0 0 #> #>> type ;

: xkey? ( -- flag )  key? ;
: xkey  ( -- xchar )
  key  <<# dup sequence-size reserve #>>  2dup c!  tuck 1+ swap sequence-size 1-
  bounds ?do  key i c!  loop  xc@ ;

internal
variable dropped-chars
: skip-line ( -- )  begin dropped-chars cell stdin read-line throw drop cell < until ;

public
\ The rest of a line that is too long is dropped.
: accept ( c-addr u -- u' )  tuck stdin read-line throw drop  tuck = if skip-line then ;

variable span
: expect ( c-addr u -- )  accept span ! ;
