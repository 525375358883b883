Sorts the bytes of its input by counting them
The tape holds 256 records of four cells: a marker; a count; a traveller; and a trail
Wide cells allow more than 255 of a kind

>>>>>>+++++++++++++++[-<+++++++++++++++++>]<[->+<]>    255 markers to lay
[-[->>>>+<<<<]<<+>>>>>>]<<+[<<<<]

>>>>>>,[                                               for each byte
  [-[->>>>+<<<<]>+>>>]                                 carry it to its record leaving a trail
  <+<<[-<<<<]                                          count it and follow the trail home
  >>>,
]

<<[                                                    for each record
  >[->.<]                                              print its byte as often as it was counted
  >+[->>>>+<<<<]>>                                     hand the next byte to the next record
]
