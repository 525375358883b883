Counts to 2 to the 26th in binary; nearly all of its loops are short and move the pointer
Each bit is a pair of cells: its value and a marker; the markers end where the count does

>>>>>++++++++++++++++++++++++++[-[->>+<<]+>>]<<[<<]>>    lay 26 markers
[                                                        while the carry stopped at a marker
  [<<]>[->>]+>                                           go home; clear the ones; set the first zero
]
<<[<<]++++++++[->++++++++++<]>-.----.[-]++++++++++.      OK
