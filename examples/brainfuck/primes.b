Reads a number and prints the primes up to it; use cells of 16 bits to go past 255
Cells: 0 numbers left  1 candidate  2 divisors left  3 divisor  4 is prime  5 spare  6 on division

>>>>>>,----------[                                      read a number up to the newline
  >++++++[-<------>]<--<<<<<<[->>>>>>>++++++++++<<<<<<<]>>>>>>>[-<<<<<<<+>>>>>>>]<[-<<<<<<+>>>>>
  >]
  ++++++++++,----------
]
<<<<<<->+
<[                                                      for each candidate
  ->+>>>+<+<<[->+>>>+<<<<]>>>>[-<<<<+>>>>]<<<--
  [                                                     for each divisor
    ->+<<[->>>>>+<+<<<<]>>>>[-<<<<+>>>>]<<[->>>>+<<+<<]>>[-<<+>>]
    >[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>[-]>>[-]            the remainder is in cell 8
    <<<<+>>>[[-]<<<->>>]<<<[-<[-]<<[-]>>>]              if it is zero then give up on the candidate
    <<<
  ]
  >[-]
  >[                                                    if it is prime
    -<<<[->>>>>>+<<+<<<<]>>>>[-<<<<+>>>>]
    >>[>++++++++++<[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>[-]>[-<<+>>]<<+>>>[-<<+>>]<<]
                                                        split off the digits; each is stored plus one
    <[>++++++++[-<++++++>]<-.[-]<]>                     print them from the last to the first
    ++++++++++.[-]<<<
  ]
  <<<<
]
