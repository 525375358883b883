\ Gforth's TRY, made from CATCH.
\
\ TRY compiles a call and then a branch to the handler. The call runs the code after that branch
\ inside a CATCH, until ENDTRY returns from it with the address at which to go on.

internal
: resume-after ( return-address -- )  1+ >r ;
: enter-try ( -- | code )  r@ ['] resume-after catch  ?dup if  nip  else  rdrop >r  then ;
: leave-try ( -- return-address )  r> ;

variable pending-code

public
: try    ( -- orig )  postpone enter-try postpone ahead ; immediate compile-only
: endtry ( -- )  postpone leave-try ; immediate compile-only

: endtry-iferror ( orig -- orig' )  postpone endtry postpone else ; immediate compile-only

\ The handler is still between TRY and ENDTRY, so it starts by catching again.
: iferror ( orig -- orig' )
  postpone else
  ]] begin  pending-code !  enter-try again  pending-code @ [[ ; immediate compile-only

: restore ( orig -- )  postpone iferror postpone then ; immediate compile-only
: nothrow ( -- ) ;
