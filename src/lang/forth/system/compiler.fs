\ Finding words, and the colon compiler.

internal
: undefined ( c-addr u -- )  unknown-word explain throw ;
: name>nt   ( c-addr u -- nt )  2dup find-name ?dup if  nip nip  else  undefined 0  then ;
: parse-nt  ( "name" -- nt )  required-name name>nt ;

public
: name>interpret ( nt -- xt )  word-info 2drop ;
: '      ( "name" -- xt )  parse-nt name>interpret ;
: [']    ( "name" -- )  ' lit, ; immediate compile-only
: [char] ( "name" -- )  char lit, ; immediate compile-only
: >body  ( xt -- addr )  word-parts 2drop ;

internal
\ What compiling the word does: execute the xt if the flag is true, and otherwise compile it.
: compilation ( nt -- xt flag )
  word-info over if  drop nip true  else  nip immediate-flag and  then ;

: postpone-word ( nt -- )  compilation 0= if  lit, ['] compile,  then  compile, ;

: postpone-found ( c-addr u -- )  name>nt postpone-word ;

\ The xt that POSTPONE passes its name to. It is replaced once there are locals.
variable postpone-name   ' postpone-found postpone-name !

\ Gives a word compilation semantics of its own.
: compiler! ( xt nt -- )  dup flags swap word-info! ;
: compiles  ( xt "name" -- )  parse-nt compiler! ;

public
: name>compile ( nt -- xt xt' )  compilation if ['] execute else ['] compile, then ;
: immediate?   ( nt -- flag )  compilation nip 0<> ;
: postpone     ( "name" -- )  required-name postpone-name @ execute ; immediate compile-only
: [compile]    ( "name" -- )  parse-nt compilation drop compile, ; immediate compile-only
: comp'        ( "name" -- xt xt' )  parse-nt name>compile ;
: [comp']      ( "name" -- )  comp' swap lit, lit, ; immediate compile-only
: postpone,    ( xt xt' -- )  swap lit, compile, ;

compile-only-flag ' exit set-flags

\ Making words
internal
255 constant max-counted

variable name-given
variable next-name   \ A counted string.
max-counted 1+ cell - allot

: ?counted ( c-addr u -- c-addr u )  dup max-counted u> string-too-long ?throw ;

: new-name ( "name" -- c-addr u )
  name-given @ if  name-given off  next-name count  else  required-name  then ;

\ An unfinished word is hidden, and receives the code that is compiled from then on.
: add-word ( c-addr u operand kind -- xt )  align new-word throw ;
: nameless ( operand kind -- xt )  0 0 2swap add-word ;
: header   ( operand kind "name" -- )  2>r new-name 2r> add-word latest-word ! ;

public
: nextname ( c-addr u -- )  ?counted next-name place  name-given on ;
: noname   ( -- )  0 0 nextname ;

\ What the compiler knows about the definition that it is in
internal
variable leaves        \ The latest branch out of the innermost counted loop. They form a chain.
variable #slots        \ The cells that its locals take,
variable #pinned       \ and those of the locals that have an address.
variable first-local   \ Earlier locals belong to the definition around a quotation.

: begin-body ( -- )  nowhere leaves !  0 #slots !  0 #pinned !  first-local @ #locals ! ;
: end-body   ( -- )  finish-draft throw ;

\ A colon-sys is an xt and a tag.
: begin-definition ( xt kind -- colon-sys )  0 first-local !  begin-body  ] ;
: begin-part       ( -- xt )  draft-xt unfinished-word nameless  begin-body ;

\ The code after DOES> is a definition inside the one before it, which ends by passing it to a
\ receiver such as SET-DOES>.
: begin-does-part ( colon-sys receiver -- colon-sys does-sys )
  over colon-kind <> third does-kind <> and mismatch ?throw  begin-part does-kind ;
: end-does-parts ( colon-sys does-sys ... -- colon-sys )
  begin dup does-kind = while  drop end-body  lit, compile,  repeat ;

: begin-quotation ( compiling? -- quotation-sys colon-sys )
  leaves @  #slots @  #pinned @  first-local @  #locals @ first-local !
  begin-part colon-kind  ] ;

: colon ( "name" -- colon-sys )  0 unfinished-word header  latestxt colon-kind begin-definition ;

public
: ; ( colon-sys -- )
  end-does-parts  dup action-kind = if
    drop end-body set-does>
  else
    colon-kind ?kind  end-body  dup latest-word !  hidden-flag swap clear-flags
  then
  0 #locals !  postpone [ ; immediate compile-only

\ From here on, definitions begin and end with these two.
colon : ( "name" -- colon-sys )  colon ;

: :noname ( -- xt colon-sys )
  0 unfinished-word nameless  dup latest-word !  dup colon-kind begin-definition ;

: does> ( -- colon-sys )  0 unfinished-word nameless  action-kind begin-definition ;
:noname ( colon-sys -- colon-sys does-sys )  ['] set-does> begin-does-part ; compiles does>

: recurse   ( -- )  draft-xt compile, ; immediate compile-only
: reveal    ( -- )  hidden-flag latestxt clear-flags ;
: recursive ( -- )  hidden-flag draft-xt clear-flags ; immediate compile-only

: [: ( -- quotation-sys colon-sys )  false begin-quotation ;
:noname ( -- quotation-sys colon-sys )  true begin-quotation ; compiles [:

: ;] ( quotation-sys colon-sys -- | xt )
  end-does-parts  colon-kind ?kind  end-body >r
  first-local @ #locals !  first-local !  #pinned !  #slots !  leaves !  state !
  r> state @ if lit, then ; immediate compile-only

: 2literal ( x1 x2 -- )  swap lit, lit, ; immediate compile-only
: ]l       ( x -- )  ] lit, ;
