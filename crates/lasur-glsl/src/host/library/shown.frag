uniform sampler2D lasur_Shown;

void main() { gl_FragColor = texture2D(lasur_Shown, lasur_Uv); }
