\ Extends the compiler: LET turns an infix formula into threaded code, which the JIT then treats
\ like any other. Tokens need spaces between them.

2variable lookahead
: advance ( "token" -- )  parse-name lookahead 2! ;
: accept? ( c-addr u -- flag )  lookahead 2@ str= dup if advance then ;

defer expression

: factor ( -- )
  s" (" accept? if  expression  s" )" accept? 0= abort" expected )"
  else  lookahead 2@ evaluate  advance  then ;

: term ( -- )
  factor  case
    s" *" accept? ?of  factor postpone *  contof
    s" /" accept? ?of  factor postpone /  contof
  0 endcase ;

:noname ( -- )
  term  case
    s" +" accept? ?of  term postpone +  contof
    s" -" accept? ?of  term postpone -  contof
  0 endcase ; is expression

: let ( "formula" -- )  advance expression ; immediate

: pyramid { n -- balls }
  let n * ( n + 1 ) * ( 2 * n + 1 ) / 6
;

see pyramid
24 pyramid . cr
