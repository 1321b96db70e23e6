const vec2 isf_fragCoord = floor(isf_FragNormCoord * RENDERSIZE), vv_fragCoord = isf_fragCoord;
