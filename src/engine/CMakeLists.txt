hotglass_layer(engine USES frontend inspect)
