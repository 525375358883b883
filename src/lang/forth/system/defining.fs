\ Defining words, and TO.

public
: create    ( "name" -- )  0 created-word header ;
: variable  ( "name" -- )  0 variable-word header  0 , ;
: user      ( "name" -- )  variable ;
: uallot    ( n -- addr )  here swap allot ;
: 2variable ( "name" -- )  create 0 , 0 , ;
: buffer:   ( u "name" -- )  create  here over allot  swap erase ;
: constant  ( x "name" -- )  dup constant-word header , ;
: value     ( x "name" -- )  0 value-word header , ;
: 2value    ( x1 x2 "name" -- )  create 2,  double-value-flag latestxt set-flags  does> 2@ ;
: alias     ( xt "name" -- )  alias-word header ;

\ A colon definition, because the JIT folds literals but must load what DOES> fetches.
: 2constant ( x1 x2 "name" -- )  2>r : 2r> postpone 2literal postpone ; ;

: synonym ( "new" "old" -- )
  new-name parse-nt dup >r alias-word add-word latest-word !
  r> word-info rot drop latestxt word-info! ;

: interpret/compile: ( interpreting-xt compiling-xt "name" -- )
  swap alias  latestxt compiler! ;

internal
: unset ( -- )  true abort" a deferred word has not been set" ;

public
: defer  ( "name" -- )  0 defer-word header  ['] unset , ;
: defer@ ( xt -- xt' )  >body @ ;
: defer! ( xt' xt -- )  >body ! ;
: defers ( "name" -- )  ' defer@ compile, ; immediate compile-only

internal
\ What a value or deferred word holds, as the type of a local that holds the same.
: value-type ( xt -- type )
  dup flags float-value-flag and if  drop float-local exit  then
  dup flags double-value-flag and if  drop double-local exit  then
  dup word-parts nip nip  dup value-word =  swap defer-word = or if  drop cell-local exit  then
  name>string invalid-name explain throw 0 ;

: storer ( xt -- xt' )  value-type storer-of ;
: adder ( type -- xt )
  case  float-local of ['] f+ endof  double-local of ['] d+ endof  ['] + swap  endcase ;

: ?invalid-name ( c-addr u flag -- )  if  invalid-name explain throw  else  2drop  then ;

: store, ( c-addr u -- )
  2dup find-local ?dup if  dup >r buffer-local? ?invalid-name  r> store-local, exit  then
  name>nt name>interpret  dup >body address,  storer compile, ;

\ Likewise for what +TO adds to, which a deferred word is not.
: addend-type ( xt -- type )
  dup name>string third word-parts nip nip defer-word = ?invalid-name  value-type ;

: value-body ( xt -- addr )  dup value-type drop >body ;

public
: to ( x "name" -- )  ' dup >body swap storer execute ;
:noname ( "name" -- )  required-name store, ; compiles to
synonym is to
synonym [is] to

: +to ( x "name" -- )
  ' dup >r addend-type adder  r@ swap >r execute r> execute  r@ >body r> storer execute ;
:noname ( "name" -- )
  required-name 2dup find-local ?dup if
    >r  2dup r@ by-address? r@ stored-type xt-local = or ?invalid-name
    r@ local-value, r> stored-type
  else
    2dup name>nt name>interpret  dup compile, addend-type
  then
  adder compile,  store, ; compiles +to

: action-of ( "name" -- xt )  ' value-body @ ;
:noname ( "name" -- )
  required-name 2dup find-local ?dup if
    dup >r local-type @ xt-local <> ?invalid-name  r> local-value,
  else
    name>nt name>interpret value-body address,  postpone @
  then ; compiles action-of
synonym what's action-of

internal
: cells,  ( x ... colon-sys n -- colon-sys )  0 swap -do  i 1+ roll lit,  1 -loop ;
: floats, ( n -- ) ( F: r ... -- )
  0 over -do  i 1- fpick float-literal,  1 -loop  0 ?do fdrop loop ;

\ Defines a word that pushes the cells and floats, then executes the xt.
: define-closure ( x ... #cells #floats xt "name" -- ) ( F: r ... -- )
  >r 2>r  :  r> floats,  r> cells,  r> compile,  postpone ; ;

public
: const-does> ( colon-sys -- colon-sys does-sys )
  ['] define-closure begin-does-part ; immediate compile-only

\ Forgetting
: marker ( "name" -- )
  here  create  , latestxt , current @ ,  #order @ ,  context #order @ cells mem,
  does>  dup @ dp !  cell+ dup @ (forget)  cell+ dup @ current !
         cell+ dup @ #order !  cell+ context #order @ cells move ;

: forget ( "name" -- )  parse-nt  dup >body swap (forget)  dp ! ;
