0 value block-a
t{ 100 allocate swap to block-a -> 0 }t
t{ block-a aligned -> block-a }t
t{ block-a 100 42 fill  block-a 100000 resize swap to block-a  block-a 99 + c@ -> 0 42 }t
t{ block-a -1 resize 0<> -> block-a true }t
t{ block-a 16 + free 0<> -> true }t
t{ block-a free -> 0 }t
t{ -1 allocate nip 0<> -> true }t
t{ 0 allocate throw free -> 0 }t
t{ here free 0<> -> true }t

: zeroed? ( addr u -- flag )  0 skip nip 0= ;
: allocate-dirty ( u -- addr )  dup allocate throw  tuck swap 255 fill ;

\ New memory is zeroed, in a reused block and in the part that RESIZE adds.
: reuse-zeroed? ( u -- flag )
  dup allocate-dirty free throw  dup allocate throw  tuck swap zeroed?  swap free throw ;
t{ 8 reuse-zeroed? 100 reuse-zeroed? 20000 reuse-zeroed? 3000000 reuse-zeroed? -> -1 -1 -1 -1 }t
t{ 100 allocate-dirty 90 resize throw 100 resize throw to block-a -> }t
t{ block-a 89 + c@  block-a 90 + 10 zeroed?  block-a free -> 255 true 0 }t

\ A bad address or a second FREE is only an error.
t{ block-a free  block-a 8 resize -> -60 block-a -61 }t
t{ 1 free  -16 free  1 8 resize  0 free -> -60 -60 1 -61 0 }t

\ An overrun in either direction leaves the allocator intact.
t{ 5000 allocate throw to block-a  block-a 16 - 5200 255 fill  block-a free -> 0 }t
t{ 5000 reuse-zeroed? -> true }t
