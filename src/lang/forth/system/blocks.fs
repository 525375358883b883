\ The Block word set, and the words that must know whether the input is a block. Blocks live in
\ blocks.fb in the working directory, unless OPEN-BLOCKS names another file.

internal
1024 constant /block
8 constant #buffers

0 value block-file
0 value buffers   \ Allocated on first use.
0 value latest-buffer
variable clock

0
  field: >number-of   \ -1 in a buffer that is not assigned.
  field: >updated
  field: >last-used
  /block +field >contents
constant /buffer

: each-buffer ( -- end first )  buffers  buffers 0<> #buffers and /buffer * bounds ;
: unassign ( buffer -- )  dup >number-of on  dup >updated off  >last-used off ;

: seek-block ( u -- )  /block um* block-file reposition-file invalid-block ?throw ;

: save-buffer ( buffer -- )
  dup >updated @ 0= if  drop exit  then
  dup >number-of @ seek-block  dup >contents /block block-file write-file throw
  block-file flush-file throw  >updated off ;

\ The host calls this at the end of a program that has a block file.
: save-all ( -- )  each-buffer ?do  i save-buffer  /buffer +loop ;

public
variable scr

: save-buffers  ( -- )  save-all ;
: empty-buffers ( -- )  each-buffer ?do  i unassign  /buffer +loop ;
: flush         ( -- )  save-buffers empty-buffers ;
: update        ( -- )  latest-buffer 0= invalid-block ?throw  latest-buffer >updated on ;

: open-blocks ( c-addr u -- )
  flush  block-file if  block-file close-file  0 to block-file  throw  then
  2dup file-status nip if  r/w create-file  else  r/w open-file  then  throw to block-file ;

: use ( "name" -- )  required-name open-blocks ;

internal
: ready-blocks ( -- )
  buffers 0= if  #buffers /buffer * allocate throw to buffers  empty-buffers  then
  block-file 0= if  s" blocks.fb" open-blocks  then ;

: buffer-of ( u -- buffer | 0 )
  each-buffer do  dup i >number-of @ = if  drop i unloop exit  then  /buffer +loop  drop 0 ;

: least-used ( -- buffer )
  buffers each-buffer do  i >last-used @ over >last-used @ < if drop i then  /buffer +loop ;

\ What lies past the end of the file is blank.
: read-block ( u -- buffer )
  least-used >r  r@ save-buffer  r@ unassign
  dup seek-block  r@ >contents /block 2dup blank block-file read-file throw drop
  r@ >number-of !  r> ;

public
: block ( u -- addr )
  dup 0< invalid-block ?throw  ready-blocks
  dup buffer-of ?dup if nip else read-block then
  dup to latest-buffer  1 clock +!  clock @ over >last-used !  >contents ;

: buffer ( u -- addr )  block ;

: list ( u -- )
  dup scr !  ?cr ." Screen " dup dec. cr
  block /block /block-line / 0 do
    i 2 dec.r space  dup /block-line -trailing type cr  /block-line +
  loop drop ;

internal
\ The input is a copy, since the block's buffer may go to another while it is interpreted.
: enter-block ( u -- )  dup block source move  blk !  0 >in ! ;
: interpret-block ( i*x u addr -- j*x )
  /block push-string throw  enter-block interpret  pop-input ;

public
: load ( i*x u -- j*x )
  dup 0= invalid-block ?throw
  /block allocate throw dup >r  ['] interpret-block catch  r> free throw  throw ;

: thru ( i*x first last -- j*x )  1+ swap +do i load loop ;
: -->  ( -- )  blk @ 1+ enter-block ; immediate

: refill ( -- flag )  blk @ if  blk @ 1+ enter-block true  else  next-line  then ;

: query ( -- )  refill drop ;
: tib   ( -- c-addr )  source drop ;
: #tib  ( -- addr )  input-buffer ;
