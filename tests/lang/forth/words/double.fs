t{ 1. -1. #12.34 dpl @ -> 1 0 -1 -1 1234 0 2 }t
t{ -1 0 1. d+ -> 0 1 }t
t{ 0 1 1. d- -> -1 0 }t
t{ 0 1 dnegate -5. dabs -> 0 -1 5. }t
t{ min-n 0 d2* 0 1 d2/ -1. d2/ -> 0 1 min-n 0 -1. }t
t{ 1. -3 m+ -> -2. }t
t{ -1. 1. d< -1. 1. du< -1 0 0 1 d< 1. 1. d= -> true false true true }t
t{ 0. d0= 0 1 d0= -1. d0< -> true false true }t
t{ 1. -1. dmax 1. -1. dmin -> 1. -1. }t
t{ -1 max-n 7 7 m*/ -> -1 max-n }t
t{ -5. 7 11 m*/ 5. 7 11 m*/ -> -4. 3. }t
t{ 1. 2. 3. 2rot -> 2. 3. 1. }t
t{ 1 2 2constant pair pair -> 1 2 }t
t{ 2variable both 3 4 both 2! both 2@ -> 3 4 }t
t{ 1 2 2value changing :noname 5 6 to changing ; execute changing -> 5 6 }t
t{ :noname [ 1 2 ] 2literal 7. ; execute -> 1 2 7 0 }t
prints 0 1 d. -5. 4 d.r | 18446744073709551616   -5|
prints 0 min-n d. | -170141183460469231731687303715884105728 |
