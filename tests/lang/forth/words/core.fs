\ Stacks
t{ 1 2 3 rot -> 2 3 1 }t
t{ 1 2 3 -rot -> 3 1 2 }t
t{ 1 2 tuck nip over -> 2 2 2 }t
t{ 1 2 3 4 2over 2swap 2drop -> 1 2 1 2 }t
t{ 0 ?dup 5 ?dup -> 0 5 5 }t
t{ 1 2 3 2 pick 3 roll 0 roll -> 2 3 1 1 }t
t{ 7 8 depth -> 7 8 2 }t
t{ 1 2 >r 10 r@ r> -> 1 10 2 2 }t
t{ :noname 1 2 2>r r@ 2r@ 2r> ; execute -> 2 1 2 1 2 }t
-4 throws 1 2 5 pick
-4 throws 1 2 -1 roll

\ Arithmetic
t{ max-n 1+ min-n 1- min-n negate min-n abs -> min-n max-n min-n min-n }t
t{ 7 2 /mod -7 2 /mod 7 -2 /mod -7 -2 /mod -> 1 3 1 -4 -1 -4 -1 3 }t
t{ -7. 2 sm/rem -7. 2 fm/mod 7. -2 fm/mod -> -1 -3 1 -4 -1 -4 }t
t{ max-n max-n max-n */ max-n -4 8 */mod -> max-n 4 min-n 2/ }t
t{ -1 -1 um* -1 um/mod -> 0 -1 }t
t{ min-n 2 m* 2 sm/rem -> 0 min-n }t
t{ -8 2/ -8 1 rshift 1 63 lshift 3 2* -> -4 max-n 3 - min-n 6 }t
t{ -1 1 < -1 1 u< 1 -1 max 1 -1 min -> true false 1 -1 }t
t{ 5 5 9 within 9 5 9 within -1 9 5 within -> true false true }t
-10 throws 1 0 /
-10 throws 1 0 mod
-10 throws 1. 0 um/mod
-11 throws min-n -1 /
-11 throws 0 1 1 um/mod
-11 throws min-n 0 1 sm/rem

\ Numbers
t{ $ff #10 %101 'a' -$10 $-10 0x1F -> 255 10 5 97 -16 -16 31 }t
t{ hex ff decimal -> 255 }t
t{ 0. s" 123x" >number nip -> 123. 1 }t
-13 throws 12x
-13 throws $
-13 throws --1

\ Memory
create buffer-a 1 c, 2 c, 3 c, 4 c, align
t{ here aligned here = -> true }t
t{ buffer-a dup 1+ 3 move buffer-a ul@ -> $03020101 }t
t{ buffer-a 4 7 fill buffer-a 3 + c@ -> 7 }t
t{ 1 2 pad 2! pad @ pad 2@ -> 2 1 2 }t
t{ 5 pad ! -7 pad +! pad @ -> -2 }t
t{ unused 1 30 lshift > -> true }t
-8 throws max-n allot
-9 throws 0 @
-9 throws 1 0 c!
-9 throws pad pad -1 move
-9 throws 12345 execute

\ Control
: sign-of dup 0< if drop -1 else 0> if 1 else 0 then then ;
t{ -5 sign-of 0 sign-of 5 sign-of -> -1 0 1 }t
: two-exits begin dup 2 > while dup 5 < while 1+ repeat 10 else 20 then ;
t{ 1 two-exits 3 two-exits -> 1 20 5 10 }t
t{ :noname 3 0 do 2 0 do j 10 * i + loop loop ; execute -> 0 1 10 11 20 21 }t
t{ :noname 0 3 do i -1 +loop ; execute -> 3 2 1 0 }t
t{ :noname min-n 1+ max-n 1- do i loop ; execute -> max-n 1- max-n min-n }t
t{ :noname 5 5 ?do i loop ; execute -> }t
t{ :noname 9 0 do i 2 = if leave then i 5 = if leave then i loop ; execute -> 0 1 }t
t{ :noname 9 0 do i 3 = if i unloop exit then loop 0 ; execute -> 3 }t
: spell case 1 of 10 endof 2 of 20 endof dup 100 + swap endcase ;
t{ 1 spell 2 spell 3 spell -> 10 20 103 }t
: factorial dup 1 > if dup 1- recurse * then ;
t{ 20 factorial -> 2432902008176640000 }t
-14 throws if
-22 throws : unbalanced if ;
-22 throws : unbalanced then ;
-22 throws : unbalanced begin loop ;
-22 throws : unbalanced leave ;

\ Defining
: counter create 0 , does> 1 over +! @ ;
counter ticks
t{ ticks ticks ' ticks >body @ -> 1 2 2 }t
: two-faced create does> drop 1 does> drop 2 ;
t{ two-faced janus janus janus -> 1 2 }t
5 value five
t{ five 6 to five five :noname 7 to five ; execute five -> 5 6 7 }t
defer action
t{ ' + is action 1 2 action action-of action -> 3 ' + }t
t{ ' * ' action defer! 2 3 action ' action defer@ -> 6 ' * }t
t{ : shadowed 1 ; : shadowed shadowed 1+ ; SHADOWED -> 2 }t
: unless postpone 0= postpone if ; immediate
t{ 0 :noname unless 1 then [ 2 3 + ] literal ; execute -> 1 5 }t
t{ here marker undo 100 allot : shadowed 9 ; undo here = shadowed -> true 2 }t
-2 throws defer unset unset
-16 throws :
-31 throws :noname does> ; : plain ; execute
-32 throws 1 to dup

\ Parsing
t{ char hello parse-name   abc nip -> 'h' 3 }t
t{ ',' word ,,ab, count s" ab" compare -> 0 }t
t{ bl word dup find nip  bl word ( find nip  bl word nosuch find nip -> -1 1 0 }t
t{ s" 1 2 +" evaluate  s" source-id" evaluate -> 3 -1 }t
t{ s\" a\tb\x41\m\\\"" s" a" compare  s\" \x41\101\m\z" nip -> 1 5 }t
t{ :noname c" abc" count nip ; execute -> 3 }t
t{ 1 ( a comment
       over two lines ) 2 -> 1 2 }t

\ Output
prints -12 . 12 u. -1 u. | -12 12 18446744073709551615 |
prints 5 4 .r -5 1 .r 2 spaces -2 spaces 7 3 u.r |    5-5    7|
prints 1234. <# # # '.' hold #s -1 sign s" $" holds #> type | $-12.34|
prints 255 hex . decimal .( now) ." !" | FF now!|
-17 throws :noname <# 2000 0 do 'x' hold loop ; execute
prints 1 . | 1 |
