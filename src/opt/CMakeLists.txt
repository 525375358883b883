hotglass_layer(opt USES ir)
