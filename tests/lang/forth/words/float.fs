t{ 1.5e 2e f+ 3e f* 0.5e f- 4e f/ -> 2.5e }t
t{ 1e 2e 3e frot fover fswap -> 2e 3e 3e 1e }t
t{ 1e 2e fdepth 1 fpick -> 2 1e 2e 1e }t
t{ -2.5e floor 2.5e fround 3.5e fround -2.7e ftrunc -> -3e 2e 4e -2e }t
t{ 1e 2e fmax 1e 2e fmin -3e fabs 0e fnegate -> 2e 1e 3e -0e }t
t{ 16e fsqrt 2e 10e f** 0e fexp 1000e flog 2e falog -> 4e 1024e 1e 3e 100e }t
t{ 1e 1e fatan2 4e f* 0e fsincos -> pi 0e 1e }t
t{ 1e 2e f< 0e f0= -0e f0< 0e 0e f/ fdup f= -> true true false false }t
t{ 1e 1.05e 0.1e f~ 100e 101e -0.001e f~ 0e -0e 0e f~ -> true false false }t
t{ -3.9e f>s 7 s>f -> -3 7e }t
t{ 0 1 d>f fdup f>d -1e20 f>d -> 0 1 -100000000000000000000. 18446744073709551616e }t

t{ s" 1.5" >float s" -.5d1" >float s" 2+2" >float s"  " >float -> -1 -1 -1 -1 1.5e -5e 200e 0e }t
: padded ( addr u addr' u' -- r )  pad 400 '0' fill  pad 400 + swap dup >r move  pad swap move  pad 400 r> + >float drop ;
t{ s" 1" s" e-1" padded 1e308 f>  s" 0." s" 1e1" padded f0= -> true true }t
t{ s" 1e99999999999" >float drop 1e308 f>  s" 1e-99999999999" >float drop f0= -> true true }t
t{ s" 1x" >float s" ." >float s" e" >float s" 9 " >float -> 0 0 0 0 }t
t{ 1e999 1e-999 -> 1e 0e f/ 0e }t
t{ -1234.5e pad 3 represent pad 3 s" 123" compare -> 4 true true 0 }t

t{ fvariable r 2e r f! r f@ -> 2e }t
t{ 3e fconstant three 1e fvalue v :noname three to v ; execute v -> 3e }t
t{ 0.1e pad sf! pad sf@ 0.1e f= 0.5e pad sf! pad sf@ -> false 0.5e }t
t{ 1 sfaligned 1 faligned 3 sfloats 3 dfloats -> 4 8 12 24 }t

prints 0e f. -1.5e f. 1e-3 f. 1e20 f. | 0. -1.5 0.001 100000000000000000000. |
prints 1e 3e f/ f. 1e 0e f/ fdup f. fnegate f. 0e 0e f/ f. | 0.333333333333333 infinity -infinity NaN |
prints 4 set-precision 12345.6e fs. 0.012e fe. 15 set-precision | 1.235E4 12.00E-3 |
prints 3.14159e 7 2 1 f.rdp 1e10 7 2 1 f.rdp 1e100 3 1 1 f.rdp |    3.141.00E10***|
prints 1e10 4 2 1 f.rdp 0e 7 0 2 f.rdp 0.996e 4 2 3 f.rdp 9.6e-10 6 1 2 f.rdp | 1E100.000E01.001.0E-9|
prints -1e 0e f/ fdup 11 2 1 f.rdp 4 2 1 f.rdp | -infinity  -inf|
prints 0e -2.5e 1200e 0.05e 1e15 1.5e-6 f.s clearstacks | <6> 0e -2.5e 1200e .05e 1e15 1.5e-6 |
t{ -1e 0e f/ pad 10 represent  pad 10 s" -infinity " compare -> 0 true false 0 }t
t{ -7e 2e fmod  7e -2e fmod  -7e -2e fmod  -4e 2e fmod -> 1e -1e -1e 0e }t
t{ -7e 2e fmods  7e -2e fmods -> -1e 1e }t
