hotglass_layer(codegen USES ir)
