// Turns the picture into square blocks, which grow with the amount.

uniform float amount; // = 1 [0, 1] Amount
uniform float blocks; // = 40 [2, 200] Blocks across

// `u_texture` is the same picture. Read only at each pixel's own place, it is not rounded.
uniform sampler2D s_texture; // = mipmap

void main() {
    float across = max(blocks, 1.), pixels = amount * u_textureSize.x / across;
    if (pixels <= 1.) {
        gl_FragColor = texture(u_texture, v_texCoord);
        return;
    }
    // At amount 1, whole blocks fill the picture.
    vec2 count = vec2(across, max(round(across * u_textureSize.y / u_textureSize.x), 1.));
    vec2 block = floor((v_texCoord - .5) * count / amount + .5 * count);
    gl_FragColor = textureLod(s_texture, .5 + (block + .5 - .5 * count) * amount / count, log2(pixels) - 1.);
}
