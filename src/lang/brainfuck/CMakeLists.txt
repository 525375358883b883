hotglass_layer(brainfuck USES runtime object)
