\ The longest Collatz chain that starts below a million.
: odd?  ( n -- flag )  1 and ;
: step  ( n -- n' )  dup odd? if 3 * 1+ else 2/ then ;
: chain ( n -- steps )  0 begin over 1 > while swap step swap 1+ repeat nip ;
: longest ( limit -- steps )  0 swap 1 do i chain max loop ;

1000000 longest . cr
