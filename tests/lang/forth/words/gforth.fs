t{ 1 2 <= 1 2 >= 0 0<= -1 0>= -1 1 u>= 1. 2. d<> -> -1 0 -1 0 -1 -1 }t
t{ 1 2 3 4 2nip -> 3 4 }t
t{ -2 pad w! pad uw@ pad sw@ -2 pad l! pad ul@ pad sl@ -> 65534 -2 4294967294 -2 }t
t{ pad on pad @ pad off pad @ -> true false }t
t{ 5 ' 1+ pad ! pad perform -> 6 }t
t{ 7 8 sp@ cell+ @ -> 7 8 7 }t

t{ :noname 2 5 +do i loop 2 0 +do i loop 1 -1 u+do i loop ; execute -> 0 1 }t
t{ :noname 0 6 -do i 2 -loop 2 for i next ; execute -> 6 4 2 2 1 0 }t
t{ :noname ?dup-if 1+ else 9 endif ; 0 over execute 3 rot execute -> 9 4 }t
t{ 20 :noname case dup 3 < ?of endof dup 1 and ?of 1- contof 2/ next-case ; execute -> 2 }t
: countdown recursive dup if dup 1- countdown then ;
t{ 2 countdown -> 2 1 0 }t
: leave-caller rdrop ;
t{ :noname 1 leave-caller 2 ; execute -> 1 }t
t{ :noname [: 1 [: 2 ;] execute ;] execute 3 ; execute -> 1 2 3 }t
t{ [: 4 ;] execute -> 4 }t

struct  char% field >flag  cell% 2* field >pair  end-struct node%
t{ 0 >flag 0 >pair node% %size node% %alignment -> 0 8 24 8 }t
t{ 1 allot node% %allot 7 and node% %alloc free -> 0 0 }t

t{ s" named" nextname 5 constant named -> 5 }t
t{ noname create 6 , latestxt execute @ -> 6 }t
t{ ' + alias plus 1 2 plus ' plus >name name>string s" +" str= -> 3 true }t
t{ 7 s" seven" ' constant execute-parsing seven -> 7 }t
t{ create later 8 , does> @ 1+ ; later -> 9 }t
: scaler 2 1 const-does> + s>f f* ;
t{ 2 3 1.5e scaler scaled scaled -> 7.5e }t
: square, ]] dup * 1 + [[ ; immediate
t{ 3 :noname square, ; execute -> 10 }t

t{ "a b\n" nip :noname "" "c" ; execute nip rot drop -> 4 0 1 }t
: constants, ]] 1. 2e "abc" nip [[ ; immediate
t{ :noname constants, ; execute -> 1. 3 2e }t
t{ 1. 2value wide 1e fvalue real 2. +to wide :noname 2e +to real ; execute wide real -> 3. 3e }t

t{ s" -12" s>number? s" 1x" s>number? nip nip -> -12. true false }t
t{ s" NO_SUCH_VARIABLE_HERE" getenv nip -> 0 }t
t{ s" exit 3" system $? 8 rshift -> 3 }t
t{ 3 0 [do] [i] [loop] 0 0 [?do] 9 [loop] -> 0 1 2 }t
t{ 0 [begin] dup 2 < [while]
     1+ [repeat] -> 2 }t
prints 255 hex. 1. <# #s 2. <<# #s #> type #>> #> type | $FF 21|
-2 throws :noname assert( 1 2 = ) ; execute
t{ $12 4 ror  -2 1 rol  5 0 ror  5 64 rol -> $2000000000000001 -3 5 5 }t

t{ pad 0 s>number?  s" x" s>number?  s" -" s>number? -> 0. false 0. false 0. false }t
t{ s" 1.5x" s>number? dpl @  s" 1.." s>number? -> 15. false -1 1. false }t
t{ s" -.5" s>number? dpl @  s" 1_000" s>number? -> -5. true 1 1000. true }t
t{ s" $-12" s>unumber?  s" 'a'" s>unumber? -> -18. true 97. true }t
t{ :noname 0 0 do i  i -2 = ?leave 1 -loop ; execute -> 0 -1 -2 }t
-11 throws <<# #>> #>>
defer deferred
-32 throws 1 +to deferred

\ A comment in a string ends with its line.
t{ s\" 1 \\ a\n2 \\\n3 \\ b\r4 \\\r\n5 \\" evaluate -> 1 2 3 4 5 }t
t{ 1 2 s\" :noname { a \\ first\n b } b a ; execute" evaluate -> 2 1 }t

\ Compilation semantics do not depend on STATE.
: does, postpone does> ;
: define-cell create , [ does, ] @ ;
t{ 8 define-cell eight  eight state @ -> 8 0 }t
: begin-quotation, postpone [: ;
t{ :noname [ begin-quotation, 1 ;] execute ; execute -> 1 }t
