\ Draws the Mandelbrot set. The float locals live in registers once the loop is hot.

200 constant patience

: escape-time { f: cx f: cy -- n }
  0e 0e { f: x f: y }
  patience 0 do
    x x f* y y f* f+ 4e f> if  i unloop exit  then
    x x f* y y f* f- cx f+   x y f* 2e f* cy f+   to y to x
  loop patience ;

: shade ( n -- char )  dup patience = if  drop '@'  else  2/ 7 min s" .,:-=+*#" drop + c@  then ;

: draw ( -- )
  12 -11 do
    22 -50 do  i s>f 24e f/  j s>f 10e f/  escape-time shade emit  loop cr
  loop ;

draw
