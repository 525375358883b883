0 value file
: save ( text-addr text-u name-addr name-u -- )
  w/o create-file throw  dup >r write-file throw  r> close-file throw ;

t{ s" a.txt" r/w create-file swap to file -> 0 }t
t{ s" first" file write-line s\" second\r\nend" file write-file -> 0 0 }t
t{ file file-size file file-position -> 17. 0 17. 0 }t
t{ 0. file reposition-file -> 0 }t
t{ pad 3 file read-line  pad 80 file read-line -> 3 true 0 2 true 0 }t
t{ pad 80 file read-line  pad 6 s" second" compare -> 6 true 0 0 }t
t{ pad 80 file read-line  pad 80 file read-line -> 3 true 0 0 false 0 }t
t{ 4. file resize-file  0. file reposition-file  pad 80 file read-file -> 0 0 4 0 }t
t{ file close-file  file close-file 0<> -> 0 true }t
t{ pad 1 file read-file nip 0<> -> true }t
t{ s" a.txt" s" b.txt" rename-file  s" a.txt" file-status nip 0<> -> 0 true }t
t{ s" b.txt" slurp-file s" firs" compare -> 0 }t
t{ s" b.txt" delete-file  s" b.txt" r/o open-file nip -> 0 -514 }t

variable loads
s" 1 loads +!" s" once.fs" save
t{ require once.fs  require ./once.fs  loads @ -> 1 }t
t{ include once.fs loads @ -> 2 }t
s" 1 loads +!" s" again.fs" save
t{ marker undo require again.fs undo require again.fs loads @ -> 4 }t
-514 throws include absent.fs

\ A file is looked for beside the one that includes it, then here, and then on the path.
s" mkdir inner" system
s" include part.fs include once.fs" s" inner/main.fs" save
s" 11" s" inner/part.fs" save
s" 22" s" part.fs" save
s" 33" s" inner/only.fs" save
t{ include inner/main.fs loads @ -> 11 5 }t
t{ fpath path+ inner  include part.fs include only.fs -> 22 33 }t

\ A program may read on in its own source.
t{ pad 80 source-id read-line -> 14 true 0 }t
not Forth code
t{ refill
   -> true }t

t{ s" echo hello" r/o open-pipe throw dup slurp-fid nip swap close-pipe -> 6 0 0 }t
: #entries ( dirid -- n )
  >r 0 begin pad 80 r@ read-dir throw nip while 1+ repeat r> close-dir throw ;
t{ s" inner" open-dir throw #entries -> 5 }t
t{ s" inner" open-dir throw constant directory -> }t
: count-truncated ( -- n )  0 begin pad 3 directory read-dir swap while nip -548 = - repeat 2drop ;
t{ count-truncated directory close-dir -> 3 0 }t
t{ s" cat" r/w open-pipe nip -> -534 }t

\ A failed REFILL leaves nothing to interpret.
: skip-file  begin refill 0= until ;
s\" 1 skip-file\n2\n3\n" s" skips.fs" save
t{ include skips.fs -> 1 }t
t{ s" refill 5" evaluate -> false 5 }t

\ LF, CRLF and CR end a line, wherever a buffer ends.
: read-lengths ( capacity c-addr u -- u1 ... un )
  s" lines.txt" save  s" lines.txt" r/o open-file throw { capacity id }
  begin pad capacity id read-line throw while repeat drop  id close-file throw ;
t{ 80 s\" ab\rcde\r\r\nf\n\r" read-lengths -> 2 3 0 1 0 }t
t{ 4 s\" abc\r\ndef\r\n" read-lengths -> 3 3 }t
t{ 3 s\" abc\r\nd" read-lengths -> 3 0 1 }t
create long-lines 4098 allot  long-lines 4098 'x' fill  s\" \r\n" long-lines 4095 + swap move
t{ 5000 long-lines 4098 read-lengths -> 4095 1 }t

\ Reads, writes and seeks share one position.
s" abcdef" s" mixed.txt" save
s" mixed.txt" r/w open-file throw to file
t{ file key-file  'X' file emit-file  file key-file  file file-position -> 'a' 0 'c' 3. 0 }t
t{ pad 9 file read-file  file file-position  file file-eof? -> 3 0 6. 0 true }t
t{ file key-file  s" gh" file write-file  file file-size -> -1 0 8. 0 }t
t{ 0. file reposition-file  file file-eof?  file slurp-fid s" aXcdefgh" compare -> 0 false 0 }t
100000 buffer: pattern
:noname 100000 0 do i 251 mod pattern i + c! loop ; execute
t{ 0. file reposition-file  pattern 10 file write-file  pattern 10 + 99990 file write-file -> 0 0 0 }t
t{ file close-file  s" mixed.txt" slurp-file pattern 100000 compare -> 0 0 }t
s" mixed.txt" r/o open-file throw to file
t{ 'a' file emit-file  file close-file -> -521 0 }t

\ A string that contains NUL names nothing.
s" data" s" keep" save
: nul-name  s\" keep\x00.tmp" ;
t{ nul-name delete-file  nul-name w/o create-file  nul-name r/o open-file -> -534 0 -534 0 -534 }t
t{ nul-name s" other" rename-file  s" keep" nul-name rename-file -> -534 -534 }t
t{ nul-name file-status nip  s\" inner\0x" open-dir nip -> -534 -534 }t
t{ s\" rm keep\0.tmp" r/o open-pipe -> 0 -534 }t
t{ s\" PATH\0X" getenv nip -> 0 }t
-534 throws s\" rm keep\0.tmp" system
-534 throws nul-name included
-534 throws nul-name open-blocks
-534 throws nul-name fpath also-path
t{ s" ~+/keep" slurp-file s" data" compare -> 0 }t
