\ One long loop, in a word that is called only once.
: square ( n -- n*n )  dup * ;

: checksum ( n -- x )
  0 swap 0 do  i square xor  loop ;

100000000 checksum . cr
