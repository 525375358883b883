: put ( c-addr u block line -- )  64 * swap block + swap move update ;

s" test.fb" open-blocks
t{ 1 block c@ 1 block 1023 + c@ -> bl bl }t
s" 1 2 + \ 100" 1 0 put
s" blk @ 2 load blk @" 1 1 put
s" 20 -->" 2 0 put
s" 30 refill 31" 3 0 put
s" 40" 4 0 put
t{ 1 load blk @ -> 3 1 20 30 true 40 1 0 }t
t{ 4 4 thru -> 40 }t

\ Changes reach the file when buffers run out, and are lost only to EMPTY-BUFFERS.
:noname 40 10 do  i i buffer c!  update  loop ; execute
t{ flush 10 block c@ 39 block c@ -> 10 39 }t
t{ 0 10 block c! update empty-buffers 10 block c@ -> 10 }t
t{ s" test.fb" slurp-file nip -> 40 1024 * }t
t{ 4 ' list printed s" 0 40" search nip nip scr @ -> true 4 }t
-35 throws 0 load
-35 throws -1 block
