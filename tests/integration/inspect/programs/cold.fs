variable tally
: bump ( n -- )  tally +! ;
: unused ( x -- )  3 * bump ;
." ran once" cr
