\ Counts primes with the sieve of Eratosthenes. To see the inner loop as machine code:
\   hotglass xray examples/forth/primes.fs strike

1000000 constant limit
limit buffer: composite

: prime? ( n -- flag )  composite + c@ 0= ;
: strike ( p -- )  limit over dup * do  true composite i + c!  dup +loop drop ;
: sift   ( -- )  2 begin dup dup * limit < while  dup prime? if dup strike then  1+ repeat drop ;
: #primes ( -- n )  0 limit 2 do  i prime? if 1+ then  loop ;

sift  ." There are " #primes . ." primes below " limit 0 .r ." ." cr
