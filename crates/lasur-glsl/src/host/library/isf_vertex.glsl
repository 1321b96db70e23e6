void isf_vertShaderInit() { gl_Position = vec4(2. * isf_FragNormCoord - 1., 0, 1); }
void vv_vertShaderInit() { isf_vertShaderInit(); }
