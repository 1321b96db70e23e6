//! Damaged shaders compile or fail with a message, and never panic.

use lasur_diagnostic::SourceText;
use lasur_glsl::{Options, Pipeline};

use crate::support::{Files, attempt};

/// Tokens are separated by spaces, so that they can be moved whole.
const SAMPLE: &str = "#version 300 es \n #define SQUARE( x ) ( ( x ) * ( x ) ) \n #define JOIN( a , b ) a ## b \n
    #if defined ( SQUARE ) && 2 > 1 \n const int N = 3 ; \n #else \n #error no \n #endif \n
    struct Light { vec3 at ; float power [ 2 ] ; } ; struct Skin { sampler2D image ; vec2 scale ; } ;
    uniform Light lights [ N ] ; uniform Skin skin ; uniform uint seed ; // = 7u \n
    in vec2 uv ; layout ( location = 0 ) out vec4 colour ; mat3x2 m = mat3x2 ( 1. ) ; void nothing ( ) { }
    float shade ( Light light , inout vec3 p , out int steps ) {
        for ( int i = 0 ; i < N ; i ++ ) { if ( p . x > 1. ) return 0. ; else if ( p [ i ] < .5 ) continue ; steps += i << 1 ; }
        do { p . zy *= mat2 ( m ) ; nothing ( ) ; } while ( false ) ;
        return light . power [ steps % 2 ] / SQUARE( distance ( light . at , p ) ) ;
    }
    float total ( float a [ 2 ] ) { return a [ 0 ] + float ( a . length ( ) ) ; }
    void main ( ) {
        vec3 p = JOIN( vec , 3 ) ( uv , 1 ) ; int steps ; float [ ] w = float [ ] ( 1. , 2. ) ; bool b = p == p . xxx ;
        switch ( seed & 3u ) { case 0u : discard ; case 1u : w [ steps ] = modf ( p . x , p . y ) ; break ; default : m [ steps ] . x -- ; }
        colour = b && ! b || steps > 0 ? texture ( skin . image , uv * skin . scale ) : vec4 ( m * p , pow ( total ( w ) , 2. ) , 1 ) ;
        colour . rgb += mix ( p , - p , shade ( lights [ steps ] , p , steps ) ) ;
    }";

const STRAYS: [&str; 13] =
    ["é", "\\\n", "/*", "\"", "#", "\n#line", "0", "-1", "2147483647", "void", "samplerCube", "inverse", "{ }"];

/// Forms with several passes. Each is its own `buffer-a.glsl` too.
const PIPELINES: [&str; 4] = [
    r#"/*{ "INPUTS" : [ { "NAME" : "n" , "TYPE" : "long" , "VALUES" : [ 1 , 2 ] , "LABELS" : [ "a" ] } ,
        { "NAME" : "p" , "TYPE" : "point2D" , "DEFAULT" : 1 } , { "NAME" : "s" , "TYPE" : "audio" , "MAX" : 4 } ] ,
        "IMPORTED" : { "i" : { "PATH" : "i.png" } } , "PERSISTENT_BUFFERS" : [ "t" ] ,
        "PASSES" : [ { "TARGET" : "t" , "WIDTH" : " max ( $WIDTH / $n , 1 ) " } , { } ] }*/ varying vec2 v ;
        void main ( ) { gl_FragColor = IMG_PIXEL ( t , p + v ) + IMG_THIS_PIXEL ( s ) * IMG_SIZE ( i ) . x ; }"#,
    r#"{ "Shader" : { "renderpass" : [ { "type" : "common" , "code" : " float x ; " } ,
        { "type" : "cubemap" , "code" : " void mainCubemap ( out vec4 c , vec2 p , vec3 o , vec3 d ) { discard ; } " } ,
        { "type" : "image" , "inputs" : [ { "channel" : 0 , "ctype" : "cubemap" , "id" : 41 , "sampler" : { "vflip" : 1 } } ] ,
        "code" : " void mainImage ( out vec4 c , vec2 p ) { c = texture ( iCh0 . sampler , p . xxy + x ) ; } " } ] } }"#,
    "#iChannel0 buffer-a nearest \n #iChannel0::WrapMode \"Clamp\" \n #pragma map b = buffer:buffer-a.glsl;2x2 \n
        #iUniform color3 u = color3 ( 1 ) in { 0 , 1 } \n #iChannel1 self \n
        void mainImage ( out vec4 c , vec2 p ) { c = texture ( iChannel0 , p ) + texture ( iChannel2 , u ) + bSize . x ; }",
    "uniform sampler2D u_buffer0; // 0.5 \n uniform sampler2D backbuffer , u_scene ; void main ( ) { vec2 p ; \n
        #if defined ( BUFFER_0 ) || defined ( POSTPROCESSING ) \n gl_FragColor = texture2D ( u_scene , p ) ; \n #else \n
        gl_FragColor = texture2D ( u_buffer0 , p ) + texture2D ( backbuffer , p ) ; \n #endif \n }",
];

fn tokens(text: &str) -> Vec<&str> {
    text.split(' ').filter(|token| !token.is_empty()).collect()
}

fn damaged(tokens: &[&str], random: &mut fastrand::Rng) -> String {
    let mut damaged = tokens.to_vec();
    for _ in 0..random.usize(1..=2) {
        let (at, other) = (random.usize(..damaged.len()), random.usize(..tokens.len()));
        let is_word = |token: &str| token.trim_start_matches('"').starts_with(char::is_alphanumeric);
        match random.u8(..8) {
            0 => _ = damaged.remove(at),
            1 => damaged.insert(at, tokens[other]),
            2 => damaged[at] = STRAYS[other % STRAYS.len()],
            3 => _ = damaged.drain(at..damaged.len().min(at + other % 12)),
            _ => {
                damaged[at] =
                    tokens[other..].iter().find(|token| is_word(token) == is_word(damaged[at])).unwrap_or(&";")
            }
        }
    }
    damaged.join(" ")
}

#[test]
fn damaged_pipelines_never_panic() {
    let compile = |text: &str| {
        let files = [("buffer-a.glsl", text), ("a.vs", "varying vec2 v; void main() { isf_vertShaderInit(); v = p; }")];
        Pipeline::compile(SourceText::new("a.fs", text), &Options::default(), &mut Files(&files))
    };
    let mut random = fastrand::Rng::with_seed(1);
    for sample in PIPELINES {
        assert!(compile(sample).unwrap().passes.len() > 1);
        let outcomes = (0..500).map(|_| compile(&damaged(&tokens(sample), &mut random)));
        let compiled: Vec<_> = outcomes.flatten().collect();
        assert!(compiled.len() > 10, "only {} compiled", compiled.len());
        for Pipeline { passes, buffers, .. } in compiled {
            assert_eq!(passes.iter().position(|pass| pass.target.is_none()), Some(passes.len() - 1));
            assert!(buffers.iter().all(|buffer| !buffer.size([8, 8], &|_| 0.0).contains(&0)));
        }
    }
}

#[test]
fn damaged_shaders_never_panic() {
    let tokens = tokens(SAMPLE);
    attempt(SAMPLE).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut compiled = 0;
    for _ in 0..5000 {
        let text = damaged(&tokens, &mut random);
        match attempt(&text) {
            Ok(shader) => {
                assert_eq!(shader.inputs.len(), shader.program.inputs().len());
                compiled += 1;
            }
            Err(errors) => assert!(errors.to_string().contains("error: "), "{text}"),
        }
    }
    assert!(compiled > 50, "only {compiled} reached the last stage");
}
