\ The text interpreter. The kernel keeps the stack of input sources, and THROW unwinds it.

internal
\ A token that starts with a quote begins a string, which may have spaces and escapes.
: string-literal? ( c-addr u -- c-addr' u' flag )
  over c@ '"' = dup if  2drop 1+ source drop - >in !  quoted-lines true  then ;

: compile-literal ( c-addr u -- )
  string-literal? if  postpone sliteral exit  then
  2dup text>integer case
    1 of  drop lit, 2drop  endof
    2 of  postpone 2literal 2drop  endof
    >r 2drop text>float %flit op, r>
  endcase ;

: compile-token ( i*x c-addr u -- j*x )
  #locals @ if  2dup find-local ?dup if  nip nip fetch-local, exit  then  then
  2dup find-name ?dup if
    nip nip compilation if execute else compile, then
  else
    compile-literal
  then ;

: interpret-literal ( c-addr u -- n | d | c-addr' u' | ) ( F: -- | r )
  string-literal? if  save-mem exit  then
  2dup text>integer case
    1 of  drop nip nip  endof
    2 of  2nip  endof
    >r 2drop text>float bits>f r>
  endcase ;

: interpretation ( nt -- xt )
  word-info nip compile-only-flag and if  token 2@ needs-definition explain throw  then ;

\ Does all that a token asks, except to execute a word.
: take-token ( i*x c-addr u -- j*x xt | j*x 0 )
  state @ if  compile-token 0 exit  then
  2dup find-name ?dup if  nip nip interpretation  else  interpret-literal 0  then ;

\ Both loops do their own EXECUTE, so that what is interpreted can leave items on the return stack.
: interpret-lines ( i*x -- j*x )
  begin
    begin  parse-name dup while  take-token ?dup if execute then  repeat 2drop
  next-line 0= until ;

public
: interpret ( i*x -- j*x )
  begin  parse-name dup while  take-token ?dup if execute then  repeat 2drop ;

: execute-parsing ( i*x c-addr u xt -- j*x )  -rot push-string throw  execute  pop-input ;
: evaluate        ( i*x c-addr u -- j*x )  push-string throw  interpret  pop-input ;

\ The older ways to parse and to find
internal
max-counted 1+ buffer: word-buffer

public
: word ( char "text" -- c-addr )
  dup bl = if  drop parse-name  else
    >r parse-area tuck - r@ skip drop source drop - >in !  r> parse-to-byte
  then
  ?counted word-buffer place  word-buffer ;

internal
: found ( nt -- xt 1 | xt -1 )
  dup compilation state @ 0= if  nip swap name>interpret swap  else  rot drop  then
  if 1 else -1 then ;

public
: find  ( c-addr -- c-addr 0 | xt 1 | xt -1 )  dup count find-name dup if nip found then ;
: sfind ( c-addr u -- 0 | xt 1 | xt -1 )  find-name dup if found then ;

\ ]] ... [[ postpones everything between the two.
internal
: postpone-token ( c-addr u -- )
  2dup find-local ?dup if  nip nip postpone-local, exit  then
  2dup find-name ?dup if  nip nip postpone-word exit  then
  over c@ '"' = if  compile-literal  ['] sliteral compile, exit  then
  2dup compile-literal  text>integer nip nip case
    1 of  postpone lit,  endof
    2 of  ['] 2literal compile,  endof
    postpone float-literal,
  endcase ;

public
: ]] ( "words [[" -- )
  begin declared s" [[" is? 0= while postpone-token repeat 2drop ; immediate compile-only

: >name ( xt -- nt | 0 )  dup name>string nip 0<> and ;
: latest ( -- nt | 0 )  latestxt >name ;
synonym name>int name>interpret
synonym name>comp name>compile
synonym parse-word parse-name
synonym lastxt latestxt
synonym restrict compile-only
synonym \g \
synonym #! \
