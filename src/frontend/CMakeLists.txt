hotglass_layer(frontend USES ir)
