t{ 1 ' 1+ catch -> 2 0 }t
t{ 0 throw -> }t
t{ 1 :noname 2 3 99 throw ; catch -> 1 99 }t
t{ 1e :noname 2e 3e 1 throw ; catch -> 1e 1 }t
t{ :noname [: 5 throw ;] catch 1+ throw ; catch -> 6 }t
t{ :noname 9 0 do i 4 = if i throw then loop ; catch -> 4 }t
t{ ' abort catch :noname 1 abort" no" ; catch :noname 0 abort" no" ; catch -> -1 -2 0 }t
t{ :noname { a } a [: { b } b throw ;] catch nip a ; 3 swap execute -> 3 3 }t

\ The input source comes back.
t{ s" 7 throw 8" ' evaluate catch nip nip 9 -> 7 9 }t

-3 throws :noname begin 1 again ; execute
-4 throws drop
-5 throws :noname recurse 1+ ; execute
-44 throws :noname begin 1e again ; execute
-45 throws fdrop
-25 throws :noname 1 >r ; execute
-257 throws : forever s" forever" evaluate ; forever

\ Gforth's TRY
: attempt ( n -- n' )  try  dup throw 100 endtry-iferror  nip negate  then ;
t{ 0 attempt 5 attempt -> 0 100 -5 }t
variable cleaned
: tidy ( n -- )  try  throw 0 0 restore  1 cleaned +!  endtry nip throw ;
t{ 0 tidy 3 ' tidy catch nip cleaned @ -> 3 2 }t
t{ s" mine" exception s" yours" exception <> -> true }t
