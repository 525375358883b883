\ The minimal dialect: a word list and a text interpreter of its own, on the same kernel.
\
\ Whatever goes wrong, the user is shown the stack. So the compiler keeps its control-flow items on
\ a stack of its own, and nothing here throws while it has cells on the user's.

internal
5 constant minimal-wid

variable items   \ A string variable, used as the control-flow stack.
2 cells constant /item

: #items    ( -- n )  items $@len /item / ;
: top-item  ( -- addr )  /item items $top ;
: push-item ( item -- )  /item items $grow  top-item 2! ;
: pop-item  ( kind -- item )
  #items if  top-item @ kind =  else  drop false  then  0= mismatch ?throw
  top-item 2@  /item negate items $grow ;

: ?interpreting ( -- )  state @ mismatch ?throw ;
: ?compiling    ( -- )  state @ 0= mismatch ?throw ;

: minimal-name ( "name" -- c-addr u )
  begin parse-name dup 0= while  2drop next-line 0= if 0 0 exit then  repeat ;

: minimal-number ( c-addr u -- n )
  2dup '-' take >r  dup >r  0 0 2swap 10 take-digits nip or 0=  r> 0<> and
  over 1 63 lshift r@ - u< and if  nip nip r> ?negate  else  drop undefined  then ;

: minimal-see ( "name" -- )
  minimal-name dup 0= if  2drop name-missing throw  then
  2dup minimal-wid find-name-in ?dup if  nip nip show-code  else  undefined  then ;

: minimal-colon ( "name" -- )
  ?interpreting minimal-name dup 0= if  2drop unfinished-definition throw  then
  0 unfinished-word add-word drop  ] ;

: minimal-semicolon ( -- )
  ?compiling  #items mismatch ?throw  draft-xt end-body  hidden-flag swap clear-flags  postpone [ ;

: interpret-minimal ( -- )
  minimal-wid set-current
  begin minimal-name dup while
    2dup minimal-wid find-name-in ?dup if
      nip nip compilation state @ 0= or if execute else compile, then
    else
      minimal-number state @ if lit, then
    then
  repeat 2drop ;

: primitive ( -- )  primitive-flag latestxt set-flags ;

\ The dialect's word list is not searched here, so these names keep their full meanings meanwhile.
minimal-wid set-current

synonym + +        primitive
synonym - -        primitive
synonym * *        primitive
synonym dup dup    primitive
synonym drop drop  primitive
synonym swap swap  primitive
synonym over over  primitive

: /   ( n1 n2 -- n )  /s ; primitive
: =   ( n1 n2 -- 0|1 )  = negate ; primitive
: <   ( n1 n2 -- 0|1 )  < negate ; primitive
: .   ( n -- )  . ; primitive
: cr  ( -- )  cr ; primitive

: see ( "name" -- )  minimal-see ; immediate primitive
: :   ( "name" -- )  minimal-colon ; immediate primitive
: ;   ( -- )  minimal-semicolon ; immediate primitive

: if      ( -- )  ?compiling postpone if push-item ; immediate primitive
: else    ( -- )  orig-kind pop-item postpone else push-item ; immediate primitive
: then    ( -- )  orig-kind pop-item postpone then ; immediate primitive
: begin   ( -- )  ?compiling postpone begin push-item ; immediate primitive
: until   ( -- )  dest-kind pop-item postpone until ; immediate primitive
: recurse ( -- )  ?compiling postpone recurse ; immediate primitive

public
