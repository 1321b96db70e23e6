//! Numeric `#define`s as parameters, and the mouse.

use lasur::*;

use crate::support::*;

const LEVELS: &str = "#define COUNT 2
#define STEP (-.1)
#define WIDE 0
#define SPARE 7u
#define TWICE(x) 2
#define SUM 1 + 1
#if WIDE
#define GREEN 0.2
uniform float blue;
#else
const float GREEN = 0., blue = 0.;
#endif
void main() {
    float steps[COUNT], red = 0.;
    for (int i = 0; i < COUNT; i++) { steps[i] = -STEP; red += steps[i]; }
    gl_FragColor = vec4(red, GREEN, blue, 1);
}";

#[test]
fn macros_that_are_one_number_are_listed() {
    let line = |given: Parameter| {
        format!("{} {} {} {} {}", given.type_name, given.name, given.value.unwrap(), given.is_define, given.is_read)
    };
    let listed: Vec<_> = shader(LEVELS).parameters().into_iter().map(line).collect();
    let expected =
        ["int COUNT 2 true true", "float STEP -0.1 true true", "int WIDE 0 true true", "uint SPARE 7 true false"];
    assert_eq!(listed, expected);
}

#[test]
fn a_define_reaches_array_sizes_loops_and_conditions() {
    let job = || shader_job(LEVELS, "2x2");
    assert_near(pixel(job()), [51, 0, 0, 255], 0);
    assert_near(pixel(job().set("COUNT", 4).set("STEP", "-.2")), [204, 0, 0, 255], 0);
    assert_near(pixel(job().set("STEP", 1)), BLACK, 0);
    // What the condition brings out can be set in the same job, in any order.
    assert_near(pixel(job().set("blue", 0.4).set("GREEN", 1).set("WIDE", 1)), [51, 255, 102, 255], 0);
}

#[test]
fn a_define_takes_only_a_number_of_its_kind() {
    let refused = |name: &str, value: &str| message(&refusal(shader_job(LEVELS, "2x2").set(name, value))).to_owned();
    assert!(refused("COUNT", "1.5").starts_with("`COUNT` has the type `int`, and takes whole numbers"));
    assert!(refused("STEP", "1 2").contains("takes 1 value, not 2"));
    assert!(refused("STEP", "1.; } void other() {").starts_with("expected"));
    assert!(refused("SUM", "1").contains("has no uniform `SUM`"));
    let empty_array = refusal(shader_job(LEVELS, "2x2").set("COUNT", 0));
    assert_eq!(empty_array.diagnostics()[0].location.as_ref().unwrap().line(), 14);
}

#[test]
fn each_function_has_its_own_defines_and_keeps_its_textures() {
    let text = "#define GAIN 0.\nuniform sampler2D other;
        void main() { gl_FragColor = texture2D(s_texture, v_texCoord) + GAIN * texture2D(other, v_texCoord); }";
    let both = "custom(url(a.frag), other url(green.png), GAIN .2) custom(url(a.frag), GAIN .4, other url(green.png))";
    let job = Job { filter: ok(custom(both, text)), ..Job::new(flat(BLACK)) };
    assert_near(pixel(job.clone()), [0, 153, 0, 255], 0);
    assert_near(pixel(job.set("GAIN", 0.1)), [0, 51, 0, 255], 1);

    let moves = styled(&moving("custom(url(a.frag))", "custom(url(a.frag), GAIN 1)"), &[("a.frag", text)]);
    assert!(moves.warnings()[0].message.starts_with("`GAIN` is a `#define`"));
}

#[test]
fn a_fragment_shader_follows_the_varyings_that_a_define_adds() {
    let vertex = "attribute vec4 a_position; uniform mat4 u_projectionMatrix;
        #define MORE 0\n#if MORE\nvarying float first;\n#endif\nvarying float level;
        void main() { level = .4;\n#if MORE\nfirst = 1.;\n#endif\n gl_Position = u_projectionMatrix * a_position; }";
    let files =
        [("a.vs", vertex), ("a.fs", "varying float level; void main() { gl_FragColor = vec4(level, 0, 0, 1); }")];
    let job = Job { filter: styled(&still("custom(url(a.vs) url(a.fs))"), &files), ..Job::new(flat(BLACK)) };
    assert_near(render(job.set("MORE", 1)).pixel(8, 8), [102, 0, 0, 255], 0);
}

#[test]
fn a_uniform_wins_and_the_input_can_be_named() {
    let source = "#define level .2\nvoid main() { gl_FragColor = vec4(level, 0, 0, 1); }";
    let filter =
        "uniform float level; void main() { gl_FragColor = texture2D(s_texture, v_texCoord); gl_FragColor.g = level; }";
    let job = Job { filter: ok(custom("custom(url(a.frag))", filter)), ..shader_job(source, "2x2") }.set("level", 1);
    assert_near(pixel(job.clone()), [51, 255, 0, 255], 0);
    assert_near(pixel(job.set("input.level", 0.4)), [102, 255, 0, 255], 0);
}

#[test]
fn the_mouse_has_each_hosts_units_and_axes() {
    let seen = |text: &str, mouse: &str| pixel(Job { mouse: Some(ok(mouse.parse())), ..shader_job(text, "200x100") });
    let toy = "void mainImage(out vec4 c, vec2 p) { c = vec4(iMouse.xy, 100. + iMouse.z + iMouse.w / 10., 0) / 255.; }";
    assert_near(seen(toy, "25%,.1"), [50, 90, 100, 255], 0);
    assert_near(seen(toy, ".25,.1,.1,.5"), [50, 90, 125, 255], 0);
    assert_near(seen(toy, ".25,.1,.1,.5,up"), [50, 90, 75, 255], 0);
    assert_near(
        seen("uniform vec2 mouse; void main() { gl_FragColor = vec4(mouse, 0, 1); }", ".2,.4"),
        [51, 153, 0, 255],
        0,
    );

    let down = "uniform vec2 u_mouse; void main() { gl_FragColor = vec4(u_mouse / 255., texture2D(s_texture, v_texCoord).ba); }";
    let job = Job { mouse: Some(Mouse::at(0.5, 0.25)), ..Job::new(flat(BLACK)) };
    assert_eq!(warnings(job.clone()), ["no shader reads the mouse"]);
    assert_near(pixel(Job { filter: ok(custom("custom(url(a.frag))", down)), ..job }), [8, 4, 0, 255], 0);

    assert_eq!(ok(".5,.25,0,1,up".parse::<Mouse>()).to_string(), "0.5,0.25,0,1,up");
    assert!(["320,180", "1", "1,1,1", ".5,.5,up", "nan,0"].iter().all(|text| text.parse::<Mouse>().is_err()));
}
