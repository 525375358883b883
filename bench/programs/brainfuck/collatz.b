Reads a number and prints the steps that the Collatz sequences up to it take in all
It needs cells of 32 bits
Cells: 0 start  1 total  2 value less one  3 spare  4 is even  6 on division

>>>>>>,----------[                                      read a number up to the newline
  >++++++[-<------>]<--<<<<<<[->>>>>>>++++++++++<<<<<<<]>>>>>>>[-<<<<<<<+>>>>>>>]<[-<<<<<<+>>>>>
  >]
  ++++++++++,----------
]
<<<<<<[                                                 for each start
  -[->>+>+<<<]>>>[-<<<+>>>]
  <[                                                    until the value is one
    <+>[->>>>+<<<+<]>[-<+>]>>>+>++
    <[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>[-]                 halve it
    <<<+>>>>[-<<<<-<<[->+++<]>[-<+>]<+++>>>>>>>[-]<]    odd: triple it and add one
    <<<<[-<<[-]>>>>>>>[-<<<<<<<+>>>>>>>]<<<<<<<->>]     even: keep the half
    <<
  ]
  <<
]
>[->>>>>>+<<<<<<]
>>>>>>[>++++++++++<[->-[>+>>]>[+[-<+>]>+>>]<<<<<]>[-]>[-<<+>>]<<+>>>[-<<+>>]<<]
                                                        split off the digits; each is stored plus one
<[>++++++++[-<++++++>]<-.[-]<]>                         print them from the last to the first
++++++++++.
