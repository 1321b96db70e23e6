//! Texture functions, and how samplers are resolved.

use lasur_glsl::Shader;
use lasur_ir::{Axis, Op, Sampling, Type};

use crate::support::{attempt, count, program, shader, summary};

fn reads(shader: &Shader) -> Vec<&str> {
    shader.samplers.iter().filter(|sampler| sampler.is_read).map(|sampler| &sampler.name[..]).collect()
}

#[test]
fn each_function_passes_its_operands() {
    use Sampling::{Bias, Fetch, Gradient, Level};
    let gradient = [1.0, 2.0, 0.0, 0.0, 5.0, 6.0, 7.0, 8.0];
    let moved_gradient = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    let cases: &[(&str, Sampling, &[f32])] = &[
        ("texture2D(s, AT)", Bias, &[1.0, 2.0, 0.0, 0.0, 0.0]),
        ("texture(s, AT, 5.)", Bias, &[1.0, 2.0, 0.0, 0.0, 5.0]),
        ("textureOffset(s, AT, BY)", Bias, &[1.0, 2.0, 3.0, 4.0, 0.0]),
        ("texture2DProj(s, vec4(2, 4, 9, 2))", Bias, &[1.0, 2.0, 0.0, 0.0, 0.0]),
        ("textureProjOffset(s, OVER, BY, 5)", Bias, &[1.0, 2.0, 3.0, 4.0, 5.0]),
        ("texture2DLodEXT(s, AT, 5.)", Level, &[1.0, 2.0, 0.0, 0.0, 5.0]),
        ("textureLodOffset(s, AT, 5., BY)", Level, &[1.0, 2.0, 3.0, 4.0, 5.0]),
        ("textureProjLod(s, OVER, 5.)", Level, &[1.0, 2.0, 0.0, 0.0, 5.0]),
        ("textureProjLodOffset(s, OVER, 5., BY)", Level, &[1.0, 2.0, 3.0, 4.0, 5.0]),
        ("textureGrad(s, AT, SLOPES)", Gradient, &gradient),
        ("textureGradOffset(s, AT, SLOPES, BY)", Gradient, &moved_gradient),
        ("textureProjGrad(s, OVER, SLOPES)", Gradient, &gradient),
        ("textureProjGradOffset(s, OVER, SLOPES, BY)", Gradient, &moved_gradient),
        ("texelFetch(s, ivec2(1, 2), 5)", Fetch, &[1.0, 2.0, 0.0, 0.0, 5.0]),
        ("texelFetchOffset(s, ivec2(1, 2), 5, BY)", Fetch, &[4.0, 6.0, 0.0, 0.0, 5.0]),
    ];
    let globals = "uniform sampler2D s;\n#define AT vec2(1, 2)\n#define OVER vec3(2, 4, 2)\n#define BY ivec2(3, 4)
        #define SLOPES vec2(5, 6), vec2(7, 8)";
    for &(call, sampling, expected) in cases {
        let program = shader(&program(globals, "", call)).program;
        let read = program.insts().iter().find(|inst| inst.op == Op::Sample(0, sampling)).expect(call);
        let number = |&value| {
            let word = program.constant_of(value).unwrap();
            if program[value].ty == Type::Float { f32::from_bits(word) } else { word as f32 }
        };
        assert_eq!(read.args.iter().map(number).collect::<Vec<_>>(), expected, "{call}");
    }
}

#[test]
fn asking_for_the_size_is_a_read() {
    let shader = shader(&program("uniform sampler2D a, b;", "", "textureSize(b, 0), 0, 0"));
    assert_eq!((reads(&shader), count(&shader, Op::TextureSize(1, Axis::Y))), (vec!["b"], 1));
}

#[test]
fn samplers_pass_through_parameters_structs_and_arrays() {
    let globals =
        "struct Layer { float weight; sampler2D image; }; uniform Layer layers[2]; uniform sampler2D spare[2];
        vec4 read(sampler2D s) { return texture(s, vec2(0)); }
        vec4 blend(Layer all[2]) { return read(all[1].image) * all[1].weight; }
        vec4 louder(Layer layer) { layer.weight *= 2.; return read(layer.image) * layer.weight; }";
    assert_eq!(
        reads(&shader(&program(globals, "", "blend(layers) + read(spare[0])"))),
        ["layers[1].image", "spare[0]"]
    );
    assert_eq!(reads(&shader(&program(globals, "", "louder(layers[0])"))), ["layers[0].image"]);
    let in_loop = program(globals, "vec4 sum; for (int i = 0; i < 2; i++) sum += read(spare[i]);", "sum");
    assert_eq!(reads(&shader(&in_loop)), ["spare[0]", "spare[1]"]);
}

#[test]
fn other_samplers_fail_only_where_they_are_read() {
    let globals = "uniform sampler2DArray pages; vec4 look() { return texture(pages, vec3(1)); }
        float shade(sampler2DShadow map) { return texture(map, vec3(1)); }";
    assert!(shader(&program(globals, "", "1")).samplers.is_empty());
    assert_eq!(
        summary(attempt(&program(globals, "", "look()"))),
        [
            "a.frag:2:52 a `sampler2DArray` cannot be read | only `sampler2D`, `samplerCube` and `sampler3D` are supported"
        ]
    );
}
