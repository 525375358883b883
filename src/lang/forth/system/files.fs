\ The File-access word set beyond the kernel's services, and the program's surroundings.

public
0 constant r/o
2 constant r/w
4 constant w/o
: bin ( fam -- fam' )  1 or ;

: write-line ( c-addr u fileid -- ior )
  dup >r write-file ?dup if rdrop else #lf r> emit-file then ;
: key-file   ( fileid -- char | -1 )  read-byte throw ;

internal
4096 constant /chunk

public
: slurp-fid ( fileid -- c-addr u )
  >r 0 0 begin
    tuck 2* /chunk + resize throw swap
    2dup +  over /chunk +  r@ read-file throw  tuck + swap 0=
  until rdrop ;

: slurp-file ( c-addr u -- c-addr' u' )  r/o open-file throw  dup slurp-fid  rot close-file throw ;

: execute-parsing-file ( i*x fileid xt -- j*x )  swap push-file throw  execute  pop-input ;
: include-file ( i*x fileid -- j*x )  push-file throw  interpret-lines  pop-input ;

\ A path is a string variable of folders, each ended by a zero byte. FPATH starts empty, and is
\ searched after the including file's folder and the working directory.
variable fpath
: clear-path ( path -- )  $free ;
: also-path  ( c-addr u path -- )
  >r  2dup 0 scan nip if  invalid-argument-ior explain throw  then  r@ $+!  0 r> c$+! ;
: path+      ( path "folder" -- )  required-name rot also-path ;

internal
variable candidate

: open-in ( name-addr name-u folder-addr folder-u -- fileid | 0 )
  candidate $!  '/' candidate c$+!  candidate $+!  candidate $@ r/o open-file drop ;

: open-source ( c-addr u -- fileid )
  2dup open-included 0= if  nip nip exit  then  drop
  fpath $@ begin dup while
    0 $split 2>r  2over 2swap open-in ?dup if  nip nip 2rdrop exit  then  2r>
  repeat
  2drop open-included throw ;

public
: included ( i*x c-addr u -- j*x )  open-source include-file ;
: required ( i*x c-addr u -- j*x )
  open-source  dup included? if  close-file throw  else  include-file  then ;
: include ( i*x "name" -- j*x )  required-name included ;
: require ( i*x "name" -- j*x )  required-name required ;
synonym needs require

: sourcefilename ( -- c-addr u )  source-place drop ;
: sourceline#    ( -- u )  source-place nip nip ;

\ Arguments. The first is the program's name.
: arg ( u -- c-addr u' )  dup argc @ u< if  cells argv @ + @ cstring>sstring  else  drop 0 0  then ;
: shift-args ( -- )
  argc @ 1 > if  -1 argc +!  argv @ cell+ dup cell+ swap  argc @ 1- cells move  then ;
: next-arg ( -- c-addr u )  1 arg shift-args ;

\ A folder that is being read is three cells: the names that are left, as in a path, and the block
\ that holds them.
: open-dir ( c-addr u -- dirid ior )
  list-directory ?dup if  nip exit  then
  3 cells allocate throw >r  over r@ 2 cells + !  r@ 2!  r> 0 ;

: read-dir ( c-addr u dirid -- u' flag ior )
  dup @ 0= if  drop 2drop 0 false 0 exit  then
  dup >r 2@ 0 $split r> 2!  rot 2dup > >r min
  >r swap r@ move  r> true r> name-too-long-ior and ;

: close-dir ( dirid -- ior )  dup 2 cells + @ free  swap free or ;

0 value $?
: system ( c-addr u -- )  run-shell throw to $? ;
: sh     ( "command" -- )  #lf parse cr system ;
