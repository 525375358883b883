\ T{ code -> results }T aborts unless both sides leave the same on both stacks.

create expected 64 cells allot   variable #expected
create expected-floats 16 floats allot   variable #expected-floats
variable #checks

: t{ ( -- )  depth fdepth or abort" the stacks were not empty" ;

: -> ( i*x -- )
  depth #expected !  fdepth #expected-floats !
  depth 0 ?do  expected i cells + !  loop
  fdepth 0 ?do  expected-floats i floats + f!  loop ;

: }t ( i*x -- )
  depth #expected @ <>  fdepth #expected-floats @ <> or abort" wrong number of results"
  depth 0 ?do  expected i cells + @ <> abort" wrong result"  loop
  fdepth 0 ?do  expected-floats i floats + f@ 0e f~ 0= abort" wrong float"  loop
  1 #checks +! ;

\ Evaluating the rest of the line must throw the code.
: throws ( code "text" -- )
  >r 10 parse ['] evaluate catch  postpone [
  r> <> abort" wrong exception"  clearstacks  1 #checks +! ;

\ What the xt prints.
: printed ( i*x xt -- j*x c-addr u )
  s" printed.txt" r/w create-file throw dup >r outfile-execute
  0. r@ reposition-file throw  r@ slurp-fid  r> close-file throw ;

\ Evaluating the text before the | must print the text after it, up to a final |.
: prints ( "code | text|" -- )
  '|' parse ['] evaluate printed  '|' parse 1 /string compare abort" wrong output"
  1 #checks +! ;

-1 1 rshift constant max-n
max-n invert constant min-n
