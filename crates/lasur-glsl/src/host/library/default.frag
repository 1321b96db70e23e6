void main() { gl_FragColor = texture2D(lasur_Element, v_texCoord); }
