hotglass_layer(object USES codegen opt)
