hotglass_layer(inspect USES object runtime)
