Prints its input backward

>,[>,]    read bytes into one cell after another; the end of input leaves a zero
<[.<]     walk back to the empty first cell
