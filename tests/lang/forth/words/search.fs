wordlist constant private
t{ get-current private set-current : secret 1 ; : loud 2 ; immediate set-current -> }t
t{ [defined] secret -> false }t
t{ s" SECRET" private search-wordlist swap execute -> -1 1 }t
t{ s" loud" private search-wordlist nip  s" dup" private search-wordlist -> 1 0 }t
t{ get-order private swap 1+ set-order secret previous [defined] secret -> 1 false }t

vocabulary shapes
t{ also shapes definitions : dup 99 ; 1 dup previous definitions 1 dup -> 1 99 1 1 }t
prints also shapes order previous | shapes Forth Forth     Forth |
t{ marker undo also shapes definitions undo get-current 1 dup -> forth-wordlist 1 1 }t
t{ only forth get-order -> forth-wordlist dup 2 }t
-49 throws 1000 set-order
t{ :noname 0 set-order ['] previous catch only ; execute -> -50 }t

\ The system's own factors are out of sight.
t{ [defined] end-body -> false }t
