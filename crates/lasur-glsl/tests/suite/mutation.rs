//! Damaged shaders compile or fail with a message, and never panic.

use crate::support::attempt;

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

#[test]
fn damaged_shaders_never_panic() {
    let tokens: Vec<_> = SAMPLE.split(' ').filter(|token| !token.is_empty()).collect();
    let strays =
        ["é", "\\\n", "/*", "\"", "#", "\n#line", "0", "-1", "2147483647", "void", "samplerCube", "inverse", "{ }"];
    attempt(SAMPLE).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut compiled = 0;
    for _ in 0..5000 {
        let mut damaged = tokens.clone();
        for _ in 0..random.usize(1..=2) {
            let (at, other) = (random.usize(..damaged.len()), random.usize(..tokens.len()));
            let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
            match random.u8(..8) {
                0 => _ = damaged.remove(at),
                1 => damaged.insert(at, tokens[other]),
                2 => damaged[at] = strays[other % strays.len()],
                3 => _ = damaged.drain(at..damaged.len().min(at + other % 12)),
                _ => {
                    damaged[at] =
                        tokens[other..].iter().find(|token| is_word(token) == is_word(damaged[at])).unwrap_or(&";")
                }
            }
        }
        let text = damaged.join(" ");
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
