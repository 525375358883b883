\ Structures, in the standard's way and in Gforth's. A field is a colon definition, so that the
\ JIT folds its offset into the address.

public
: +field ( offset size "name" -- offset' )
  over + swap >r  : r> lit, postpone + postpone ; ;

: begin-structure ( "name" -- addr 0 )  0 value  latestxt >body 0 ;
: end-structure   ( addr size -- )  swap ! ;

: cfield:  ( offset "name" -- offset' )  1 +field ;
: wfield:  ( offset "name" -- offset' )  1+ -2 and 2 +field ;
: sffield: ( offset "name" -- offset' )  sfaligned 4 +field ;
: field:   ( offset "name" -- offset' )  aligned cell +field ;
: 2field:  ( offset "name" -- offset' )  aligned 2 cells +field ;
synonym lfield: sffield:
synonym ffield: field:
synonym dffield: field:

\ Gforth describes a type by its alignment and its size.
1 1          2constant char%
4 4          2constant sfloat%
cell cell    2constant cell%
cell 2 cells 2constant double%
1 0          2constant struct
synonym float% cell%
synonym dfloat% cell%

: naligned ( addr alignment -- addr' )  tuck 1- +  swap negate and ;
synonym nalign naligned

: field ( alignment offset alignment' size "name" -- alignment'' offset' )
  >r tuck naligned r> +field  >r max r> ;
: end-struct ( alignment size "name" -- )  over naligned 2constant ;

struct  cell% field list-next  end-struct list%

: %alignment ( alignment size -- alignment )  drop ;
: %size      ( alignment size -- size )  nip ;
: %align     ( alignment size -- )  drop here swap naligned here - allot ;
: %allot     ( alignment size -- addr )  tuck %align  here swap allot ;
: %allocate  ( alignment size -- addr ior )  nip allocate ;
: %alloc     ( alignment size -- addr )  %allocate throw ;
