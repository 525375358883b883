\ ENVIRONMENT? Each query that it knows is a word in a list of their own.

public
4 constant environment-wordlist

: environment ( -- )  environment-wordlist first! ;

: environment? ( c-addr u -- false | i*x true )
  environment-wordlist find-name-in dup if  execute true  then ;

internal
: present ( "names" -- )  begin parse-name dup while  nextname true constant  repeat 2drop ;

environment-wordlist set-current

max-counted       constant /counted-string
/hold 2/          constant /hold
1 20 lshift       constant /pad
8                 constant address-unit-bits
true              constant floored
255               constant max-char
-1 1 rshift       constant max-n
-1                constant max-u
-1 -1 1 rshift    2constant max-d
-1 -1             2constant max-ud
max-stack-cells   constant stack-cells
max-stack-cells   constant return-stack-cells
max-stack-cells   constant floating-stack
max-locals        constant #locals
max-order         constant wordlists
2047 52 lshift 1- bits>f fconstant max-float

present core core-ext block block-ext double double-ext exception exception-ext
present facility facility-ext file file-ext floating floating-ext locals locals-ext
present memory-alloc memory-alloc-ext tools search-order search-order-ext string string-ext

public
