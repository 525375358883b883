Prints a greeting

++++++++[>+++++++++>+++++++++++++>++++>+<<<<-]    cells 1 to 4 become 72 104 32 and 8
>.                                                H
>---.+++++++..+++.                                ello
>.                                                a space
<--------.+++++.-----------.++++++++++++++++++..  glass
>+.>++.                                           an exclamation mark and a newline
