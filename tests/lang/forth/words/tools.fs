t{ 1 [if] 2 [else] 3 [then] 0 [if] 4 [else] 5 [then] -> 2 5 }t
t{ 0 [IF] 1 [if] 2 [else] 3 [then]
   4 [ELSE] 5 [THEN] -> 5 }t
t{ [defined] dup [undefined] dup [defined] nosuch -> true false false }t
t{ [ifdef] dup 1 [endif] [ifundef] dup 2 [endif] -> 1 }t

t{ :noname ahead 1 then 2 ; execute -> 2 }t
t{ :noname if 1 ahead [ 1 cs-roll ] then 2 then ; 0 over execute 1 rot execute -> 2 1 }t
t{ 5 :noname begin 1- dup 2 mod 0= [ 0 cs-pick ] until dup 0= until ; execute -> 0 }t
t{ :noname 1 2 3 3 n>r 4 nr> ; execute -> 4 1 2 3 3 }t

synonym when if
synonym text" s"
t{ 1 :noname when text" ab" nip then ; execute text" abc" nip -> 2 3 }t
t{ s" dup" find-name name>interpret  s" DUP" find-name name>string s" dup" compare -> ' dup 0 }t
t{ s" dup" find-name name>compile s" if" find-name name>compile nip -> ' dup ' compile, ' execute }t

wordlist constant trio
get-current trio set-current : a ; : b ; : c ; set-current
t{ :noname name>string drop c@ true ; trio traverse-wordlist -> 'c' 'b' 'a' }t
t{ :noname name>string drop c@ false ; trio traverse-wordlist -> 'c' }t
t{ : doomed ; : too ; forget doomed [defined] too -> false }t
-15 throws forget dup

prints 1 -2 .s 2drop | <2> 1 -2 |
prints variable x 5 x ! x ? | 5 |
t{ s" AB" ' dump printed s" 41 42" search nip nip -> true }t
t{ :noname trio >order words previous ; printed nip -> 7 }t
t{ s" max-n" environment? s" FLOORED" environment? s" x" environment? -> max-n -1 -1 -1 0 }t

variable laps
: once-more ( input -- )  1 laps +!  laps @ 1 = if restore-input throw then ;
t{ save-input
   once-more laps @ -> 2 }t
