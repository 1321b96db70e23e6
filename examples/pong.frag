// A frame of Pong. The game's state is two arrays of structs, which the caller sets.
#include <lasur/fit>
#include <lasur/shapes>

struct Ball { vec2 position, velocity; float radius; };
struct Player { float height; int score; vec3 colour; };

uniform Ball balls[3] = Ball[](
    Ball(vec2(1.12, .36), vec2(1.6, .7), .05),
    Ball(vec2(-.95, -.52), vec2(-1.3, -.4), .04),
    Ball(vec2(.42, -.35), vec2(-.9, 1.), .03));
uniform Player players[2] = Player[](Player(-.5, 8, vec3(.15, .75, 1)), Player(.42, 10, vec3(1, .3, .5)));

// The bars of each digit, from bit 0: three across, from the bottom up, then two on the left and two on the right.
const int DIGITS[10] = int[](0x7d, 0x60, 0x4f, 0x67, 0x72, 0x37, 0x3f, 0x64, 0x7f, 0x77);

float digit(vec2 p, int value) {
    float d = 1e9;
    for (int bar = 0; bar < 7; bar++) {
        vec2 centre = bar < 3 ? vec2(0, bar - 1) : vec2((bar - 3) / 2, (bar - 3) % 2) - .5;
        vec2 size = bar < 3 ? vec2(.8, .2) : vec2(.2, .8);
        if ((DIGITS[value % 10] >> bar & 1) == 1) d = unite(d, rectangle(p, centre, size, .1));
    }
    return d;
}

// A shape that glows. Light adds up, so nothing need be drawn in order.
vec3 neon(float d, vec3 colour, float pixel) {
    return fill(d, pixel) * .55 + colour * (.7 * exp(-30. * max(d, 0.)) + .22 * exp(-4. * max(d, 0.)));
}

void mainImage(out vec4 result, vec2 point) {
    vec2 p = (contain(point / iResolution.xy, iResolution.xy, vec2(16, 9)) - .5) * vec2(32. / 9., 2);
    float pixel = pixelSize(p), court = rectangle(p, vec2(0), vec2(3.36, 1.8), .1);
    float net = intersect(rectangle(vec2(p.x, mod(p.y, .12)), vec2(0, .06), vec2(.012, .06)), court + .04);
    vec3 colour = vec3(.015, .02, .05) + vec3(.2, .22, .35) * (stroke(court, .012) + fill(net, pixel));

    for (int i = 0; i < 2; i++) {
        float side = float(2 * i - 1);
        colour += neon(rectangle(p, vec2(1.53 * side, players[i].height), vec2(.06, .44), .03), players[i].colour, pixel);
        vec2 board = (p - vec2(.36 * side, .6)) / .14;
        float score = unite(digit(board + vec2(.8, 0), players[i].score / 10), digit(board - vec2(.8, 0), players[i].score));
        colour += .8 * players[i].colour * fill(.14 * score, pixel);
    }
    for (int i = 0; i < 3; i++) {
        Ball ball = balls[i];
        vec3 tint = mix(players[0].colour, players[1].colour, smoothstep(-1., 1., ball.position.x));
        float age = clamp(dot(ball.position - p, ball.velocity) / (.4 * dot(ball.velocity, ball.velocity) + 1e-6), 0., 1.);
        float trail = disc(p, ball.position - .4 * age * ball.velocity, ball.radius * (1. - age));
        colour += .7 * (1. - age) * tint * fill(trail, .02) + neon(disc(p, ball.position, ball.radius), .7 * tint + .1, pixel);
    }
    result = vec4(colour, 1);
}
