: text s" abcdef" pad swap move pad ;
t{ s" abc" s" abd" compare s" abc" s" ab" compare s" " s" " compare -> -1 1 0 }t
t{ s" hello" s" ll" search rot c@ -> 3 true 'l' }t
t{ s" hello" s" x" search rot drop  s" hello" s" " search rot drop -> 5 false 5 true }t
t{ s" ab  " -trailing nip s"   " -trailing nip -> 2 0 }t
t{ text dup 2 + 4 cmove pad 6 s" ababab" compare -> 0 }t
t{ text dup 2 + swap 4 cmove> pad 6 s" efefef" compare -> 0 }t
t{ text 2 blank pad 3 s"   c" compare -> 0 }t
t{ :noname [ s" abc" ] sliteral ; execute 1 /string s" bc" compare -> 0 }t

s" world" s" who" replaces
t{ s" hi %who%, 5%% %other% %" pad 80 substitute -rot s" hi world, 5% %other% %" compare -> 1 0 }t
t{ s" %who%" pad 4 substitute nip nip 0< -> true }t
t{ s" 5%" pad unescape s" 5%%" compare -> 0 }t

\ Gforth's
t{ s" a,b" ',' scan nip s" ,,b" ',' skip nip -> 2 1 }t
t{ s" abc" s" ab" string-prefix? s" abc" s" bc" string-suffix? s" a" s" A" str= -> -1 -1 0 }t
t{ s" ab" s" AB" capscompare s" ab" s" ABC" capscompare -> 0 -1 }t
t{ s" ab" pad place s" cd" pad +place pad count s" abcd" str= -> true }t
t{ s" ab" s" cd" s+ s" abcd" str= -> true }t
variable line
t{ s" ab" line $! line $@ line $+! '!' line c$+! line $@ s" abab!" str= line $free -> true }t

\ UTF-8
t{ char é '€' 8364 xc-size -> 233 8364 3 }t
t{ 128512 pad xc!+ pad - pad xc@+ swap xchar- -> 4 128512 pad }t
t{ s" a€" 1- -trailing-garbage nip s" €a" +x/string nip -> 1 1 }t
prints 233 xemit 8364 xemit | é€|

\ Escapes
t{ s\" \u00e9\u20acf\U0001F600\ud83d\ude00" s" é€f😀😀" compare -> 0 }t
t{ s\" \ud83d\u0041" s\" \xed\xa0\xbdA" compare -> 0 }t
t{ s\" \d\w\A\?\1012\x414" s" \d\wA?A2A4" compare -> 0 }t
-24 throws s\" \U00110000"
-259 throws s\" abc
-259 throws s\" abc\
-259 throws "abc
t{ "a
    b" s\" a\n b" compare -> 0 }t
t{ char € parse aé€ s" aé" compare -> 0 }t
t{ here 300 pad place pad c@  here 200 pad place here 200 pad +place pad c@ -> 255 255 }t
t{ align here ," abc" here swap - -> 4 }t
