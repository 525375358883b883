t{ 1 2 :noname {: a b :} b a ; execute -> 2 1 }t
t{ 9 :noname {: a | b -- comment :} a 1+ to b a b ; execute -> 9 10 }t
t{ 1 2 :noname locals| a b | a b ; execute -> 2 1 }t
: local parse-name (local) ; immediate
: end-locals 0 0 (local) ; immediate
t{ 1 2 :noname local a local b end-locals a b ; execute -> 2 1 }t

\ A local hides words and numbers, but only to the end of its definition.
t{ 5 :noname { dup } dup dup + ; execute dup -> 10 10 }t
t{ hex 1 :noname { bead } bead ; execute decimal -> 1 }t

: fibonacci { n } n 2 < if n exit then  n 1- recurse n 2 - recurse + ;
t{ 15 fibonacci -> 610 }t
t{ :noname 0 { sum } 5 0 do i { term } term +to sum loop sum ; execute -> 10 }t
: early ( n -- n' ) dup 0= if exit then  begin { n } n 1- dup 3 < until ;
t{ 0 early 9 early -> 0 2 }t
: scoped { x } x if 7 { x } x else x then x ;
t{ 1 scoped 0 scoped -> 7 1 0 0 }t
: offset { n } create n , does> { body } body @ + ;
t{ 3 offset 3+ 4 3+ -> 7 }t
t{ 1 :noname { a } 2 [: { b } b b ;] execute a ; execute -> 2 2 1 }t
-13 throws :noname { a } [: a ;] ;

\ Gforth's types
t{ 1 2. 3e :noname { w: a d: b f: c } b a c c f+ to c c ; execute -> 2. 1 6e }t
t{ :noname { | f: x d: y z } x y z ; execute -> 0. 0 0e }t
t{ 5 :noname { w^ cell } 2 cell +! cell @ ; execute -> 7 }t
t{ 1 2 3e 4 :noname { d^ d f^ f w^ w } d 2@ f f@ w @ ; execute -> 1 2 4 3e }t
t{ :noname { | d^ d w^ w } 7 to w d 2@ w @ ; execute -> 0 0 7 }t

\ An address stays good through exits, throws and recursion.
: peek-returns  rp@ drop ;
: through-exit  { w^ x } x peek-returns 5 swap ! x @ ;
: around-exit   { a b } a through-exit a + b + ;
t{ :noname 0 5000 0 do i 7 around-exit + loop ; execute -> 12557500 }t
: pin-and-throw { w^ x } x @ 1 and throw ;
: pin-and-catch { w^ x } x @ 1+ ['] pin-and-throw catch if drop then x @ ;
t{ :noname 0 5000 0 do i pin-and-catch + loop ; execute -> 12497500 }t
: add-down { total w^ n } n @ 0= ?exit  n n @ 1- recurse  n @ total +! ;
t{ :noname { | w^ sum } 2000 0 do sum 3 add-down loop sum @ ; execute -> 12000 }t
: pin-forever { w^ x } x @ recurse ;
t{ 0 ' pin-forever catch nip -> -5 }t

t{ 2 ' 1+ :noname { xt: next } next next ; execute -> 4 }t
t{ 1 2 :noname { a \ first
                 b ( second ) } a b - ; execute -> -1 }t
t{ 321 :noname { c: a } a  300 to a a  250 +to a a ; execute -> 65 44 38 }t
t{ -1 :noname { c^ a } a c@ ; execute -> 255 }t
t{ ' 1+ :noname { xt: a } action-of a  ['] 1- is a  5 a ; execute -> ' 1+ 4 }t
t{ 2 :noname { addressable: a } a ; execute -> 2 }t
t{ 1 :noname { a } [defined] a literal ; execute -> true }t
-32 throws :noname { w^ a } 1 +to a ;
-32 throws :noname { xt: a } 1 +to a ;
-32 throws :noname { a } action-of a ;

\ Postponing a local compiles its value.
: values, { a d: b f: c xt: d } postpone a ]] b c d [[ ;
t{ :noname [ 1 2. 3e ' fnegate values, ] ; execute -> 1 2. -3e }t
-48 throws :noname { w^ a } postpone a ;

\ Buffers
t{ :noname {: | buf[ 24 ] :} 24 ; execute -> 24 }t
t{ 1 s" xyz" drop 2 :noname {: a b[ 3 ] c :} a b[ 3 s" xyz" compare c ; execute -> 1 0 2 }t
t{ s" ab" drop dup :noname {: b[ 2 ] :} 0 b[ c! ; execute c@ -> 'a' }t
t{ 5 :noname {: w^ a | b[ 2 cells 1+ ] d^ c :} b[ 17 255 fill  a @ c 2@ ; execute -> 5 0 0 }t
t{ 1 :noname {: w: a[ :} a[ ; execute -> 1 }t
: sum-through-buffer {: n | b[ 4096 ] :}
  n 0= if 0 exit then  b[ 4088 + @  n b[ 4088 + !  n 1- recurse +  b[ 4088 + @ + ;
t{ :noname 0 2000 0 do 3 sum-through-buffer + loop ; execute -> 12000 }t
t{ 7 :noname { w^ a } [: {: | b[ 64 ] :} ;] execute 8 { w^ b } a @ b @ ; execute -> 7 8 }t
-32 throws :noname {: | b[ 8 ] :} 1 to b[ ;
-2 throws :noname {: | b[ 8 :} ;
-2 throws :noname {: | b[ ] :} ;
-2 throws :noname {: | b[ -1 ] :} ;
