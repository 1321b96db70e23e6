// RED, GREEN, BLUE and ALPHA are each one of these kinds. No table has more than STEPS steps.
const int IDENTITY = 0, LINEAR = 1, GAMMA = 2, TABLE = 3, DISCRETE = 4;

uniform sampler2D picture;
uniform vec4 scale, exponent, offset;
// How much each channel's table rises at each step.
uniform vec4 rises[STEPS];

float transfer(int kind, int channel, float value) {
    if (kind == IDENTITY) return value;
    if (kind == GAMMA) value = pow(value, exponent[channel]);
    value *= scale[channel];
    float sum = offset[channel];
    if (kind == LINEAR || kind == GAMMA) return sum + value;
    for (int index = 0; index < STEPS; index++) {
        float share = kind == TABLE ? clamp(value - float(index), 0., 1.) : step(float(index) + .9999, value);
        sum += rises[index][channel] * share;
    }
    return sum;
}

void main() {
    vec4 c = SHOWN(picture);
    result = vec4(transfer(RED, 0, c.r), transfer(GREEN, 1, c.g), transfer(BLUE, 2, c.b), transfer(ALPHA, 3, c.a));
}
