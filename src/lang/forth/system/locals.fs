\ Locals. Their names are in a table of the compiler's, not in the dictionary. Each has slots of
\ its own in the definition's frame, which the kernel sizes when the definition is finished.

internal
256 constant max-locals
136 constant /local

0 constant cell-local
1 constant double-local
2 constant float-local
3 constant xt-local
4 constant char-local
5 constant buffer-local
8 constant by-address   \ Added to a type: the name gives the address, as a variable's does.

variable local-table   \ Allocated on first use.

: local      ( index -- local )  /local * local-table @ + ;
: local-slot ( local -- addr ) ;
: local-type ( local -- addr )  cell+ ;
: local-size ( local -- addr )  2 cells + ;   \ In bytes.
: local-name ( local -- c-addr )  3 cells + ;

: find-local ( c-addr u -- local | 0 )
  #locals @ begin dup first-local @ > while
    1- >r  2dup r@ local local-name count same-name? if  2drop r> local exit  then  r>
  repeat
  drop 2drop 0 ;

: stored-type ( local -- type )  local-type @ by-address invert and ;
: by-address? ( local -- flag )  local-type @ by-address and 0<> ;
: type-size   ( type -- u )  by-address invert and double-local = if 2 cells else cell then ;
: slots       ( local -- n )  local-size @ aligned cell / 1 max ;

: add-local ( c-addr u type size -- )
  third /local 0 local-name - >= name-too-long ?throw
  #locals @ max-locals = abort" too many locals"
  local-table @ 0= if  max-locals /local * allocate throw local-table !  then
  #locals @ local >r
  r@ local-size !  r@ local-type !  r@ local-name place
  r@ by-address? if #pinned else #slots then  dup @ r@ local-slot !  r> slots swap +!
  1 #locals +! ;

\ The kernel makes room up to the highest slot that it sees, so a local goes by its last.
: local-address, ( local -- )
  dup slots 1-  swap local-slot @ over + %local-address op,
  ?dup if  cells lit, postpone -  then ;

: storer-of ( type -- xt )
  case  float-local of ['] f! endof  double-local of ['] 2! endof  ['] ! swap  endcase ;

: buffer-local? ( local -- flag )  stored-type buffer-local = ;
: local-buffer, ( local -- )  dup local-address,  local-size @ lit, ;

\ A buffer is copied from the address on the stack.
: store-local, ( local -- )
  dup buffer-local? if  local-buffer, postpone move exit  then
  dup stored-type char-local = if  255 lit, postpone and  then
  dup by-address? if  dup local-address,  stored-type storer-of compile, exit  then
  dup local-slot @  swap stored-type case
    float-local  of  %flocal! op,  endof
    double-local of  dup %local! op,  1+ %local! op,  endof
    swap %local! op,
  endcase ;

: local-value, ( local -- )
  dup local-slot @  swap stored-type case
    float-local  of  %flocal@ op,  endof
    double-local of  dup 1+ %local@ op,  %local@ op,  endof
    swap %local@ op,
  endcase ;

: fetch-local, ( local -- )
  dup by-address? if  local-address, exit  then
  dup local-value,  stored-type xt-local = if  postpone execute  then ;

: zero-local, ( local -- )
  dup buffer-local? if  local-buffer, postpone erase exit  then
  dup stored-type float-local = if  0 %flit op,  else  dup slots 0 do 0 lit, loop  then
  store-local, ;

: float-literal, ( F: r -- )  f>bits %flit op, ;

\ What is postponed is the value that the local has when this definition runs.
: postpone-local, ( local -- )
  dup by-address? invalid-postpone ?throw
  dup local-value,  stored-type case
    float-local  of  ['] float-literal,  endof
    double-local of  ['] 2literal  endof
    xt-local     of  ['] compile,  endof
    ['] lit, swap
  endcase compile, ;

:noname ( c-addr u -- )
  2dup find-local ?dup if  nip nip postpone-local,  else  postpone-found  then ; postpone-name !

\ The tokens of a declaration, which may go on over lines
: next-token ( -- c-addr u )
  begin parse-name dup 0= while  2drop next-line 0= input-ended ?throw  repeat ;

: is? ( c-addr u c-addr' u' -- c-addr u flag )  2over same-name? ;

\ Whether it is one of the names, which have a space between them.
: among? ( c-addr u names-addr names-u -- c-addr u flag )
  begin dup 0> while
    2dup bl scan 2>r  r@ - is? if  2rdrop true exit  then  2r> 1 /string
  repeat 2drop false ;

\ The next token that is not part of a comment.
: declared ( -- c-addr u )
  begin
    next-token s" \" is? if  postpone \  else
    s" (" is? 0= ?exit  postpone (  then  2drop
  again ;
