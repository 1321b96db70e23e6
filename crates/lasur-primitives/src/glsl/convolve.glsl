// The kernel has COLUMNS and ROWS. With KEEPS_ALPHA, the picture and the result are straight.

// In the order of the pixels that they cover, and already divided.
uniform float weights[COLUMNS * ROWS];
uniform ivec2 target;
uniform float bias;

void main() {
    vec4 sum = vec4(bias);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            sum += weights[row * COLUMNS + column] * nearby(column - target.x, row - target.y);
    result = KEEPS_ALPHA == 1 ? vec4(sum.rgb, nearby(0, 0).a) : min(sum, sum.a);
}
