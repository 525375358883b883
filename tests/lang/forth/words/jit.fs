: sum ( n -- n' )  0 swap 0 ?do i + loop ;

\ Switching is safe in the middle of a hot loop.
: toggling  0 4000 0 do  i 1500 = if jit-off then  i 2500 = if jit-on then  i +  loop ;
t{ toggling -> 7998000 }t

t{ jit-off jit? ' sum jit-compile ' sum jit-code -> false 0 0 }t
-258 throws dis sum
t{ jit-on ' sum jit-compile 10 sum -> 45 }t
t{ ' dup jit-compile ' dup jit-addr -> 0 }t
-258 throws here 16 discode

t{ 1 100 2e ' sum ' xt-bench printed s" native" search nip nip -> 1 100 true 2e }t
