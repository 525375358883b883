hotglass_layer(ir USES support)
