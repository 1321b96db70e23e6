//! Each primitive, held to the specification's formula.

use std::array::from_fn;

use super::*;

const WIDTH: i32 = 37;
const HEIGHT: i32 = 29;

/// From 0 to 1.
type Rgba = [f64; 4];

fn source() -> Image {
    let mut random = fastrand::Rng::with_seed(5);
    drawn(WIDTH as u32, HEIGHT as u32, |_, _| [random.u8(..), random.u8(..), random.u8(..), random.u8(40..)])
}

fn straight(image: &Image, x: i32, y: i32) -> Rgba {
    let is_inside = (0..WIDTH).contains(&x) && (0..HEIGHT).contains(&y);
    if is_inside { image.pixel(x as u32, y as u32).map(|level| f64::from(level) / 255.0) } else { [0.0; 4] }
}

fn premultiply(colour: Rgba) -> Rgba {
    let [red, green, blue, alpha] = colour.map(|channel| channel.clamp(0.0, 1.0));
    [red * alpha, green * alpha, blue * alpha, alpha]
}

fn at(image: &Image, x: i32, y: i32) -> Rgba {
    premultiply(straight(image, x, y))
}

/// Runs primitives over a picture's box, in sRGB unless they say otherwise.
fn run(image: Image, primitives: &str) -> Image {
    let region = "x='0' y='0' width='1' height='1' color-interpolation-filters='sRGB'";
    let text = file(&format!("<filter id='f' {region}>{primitives}</filter>"));
    render(Job { filter: styled(&still("url(f.svg#f)"), &[("f.svg", &text)]), ..Job::new(image) })
}

/// `formula` gives each premultiplied pixel.
#[track_caller]
fn hold(primitives: &str, levels: f64, formula: impl Fn(&Image, i32, i32) -> Rgba) {
    let (source, result) = (source(), run(source(), primitives));
    for (x, y) in (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y))) {
        let (actual, expected) = (at(&result, x, y), formula(&source, x, y));
        let is_near = (0..4).all(|channel| (actual[channel] - expected[channel]).abs() * 255.0 <= levels);
        assert!(is_near, "{primitives} gives {actual:.3?} at {x},{y}, not {expected:.3?}");
    }
}

fn linear(channel: f64) -> f64 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

fn srgb(light: f64) -> f64 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

#[test]
fn linear_rgb_is_the_default_and_gives_every_level_back() {
    let ramp = drawn(256, 1, |x, _| [x as u8, 255 - x as u8, 0, 255]);
    assert_eq!(run(ramp.clone(), "<feColorMatrix color-interpolation-filters='linearRGB'/>"), ramp);

    let half = "<feComponentTransfer><feFuncR type='linear' slope='.5'/></feComponentTransfer>";
    let square = format!("<filter id='f'>{half}</filter><rect width='9' height='9' fill='red' filter='url(#f)'/>");
    assert_eq!(pixel(drawing(&square)), [188, 0, 0, 255]);
    hold(&half.replacen('>', " color-interpolation-filters='linearRGB'>", 1), 1.0, |image, x, y| {
        let [red, green, blue, alpha] = straight(image, x, y);
        premultiply([srgb(linear(red) / 2.0), green, blue, alpha])
    });
}

#[test]
fn colour_matrix() {
    let rows =
        [[0.2, 0.5, -0.3, 0.1, 0.2], [0.0, 1.5, 0.0, 0.0, -0.1], [1.0, 0.0, 0.0, 0.4, 0.0], [0.3, 0.0, 0.0, 0.5, 0.1]];
    let values = rows.as_flattened().iter().map(|value| format!("{value} ")).collect::<String>();
    hold(&format!("<feColorMatrix values='{values}'/>"), 1.0, |image, x, y| {
        premultiply(
            rows.map(|row| (0..4).map(|channel| row[channel] * straight(image, x, y)[channel]).sum::<f64>() + row[4]),
        )
    });
    hold("<feColorMatrix type='luminanceToAlpha'/>", 1.0, |image, x, y| {
        let [red, green, blue, _] = straight(image, x, y);
        [0.0, 0.0, 0.0, 0.2125 * red + 0.7154 * green + 0.0721 * blue]
    });
    for (kind, function) in
        [("'saturate' values='2.5'", "saturate(2.5)"), ("'hueRotate' values='70'", "hue-rotate(70deg)")]
    {
        let expected = render(filtered(source(), function));
        hold(&format!("<feColorMatrix type={kind}/>"), 1.01, |_, x, y| at(&expected, x, y));
    }
}

#[test]
fn a_colour_under_a_transparent_pixel_stays_hidden() {
    let opaque = "<feComponentTransfer><feFuncA type='linear' intercept='1'/></feComponentTransfer>";
    assert_eq!(run(flat([0, 255, 0, 0]), opaque).pixel(3, 3), BLACK);
}

#[test]
fn component_transfer() {
    let functions = "<feFuncR type='table' tableValues='0 1 .2'/><feFuncG type='discrete' tableValues='.1 .9 .4 .6'/>
        <feFuncB type='gamma' amplitude='1.2' exponent='.6' offset='-.1'/><feFuncA type='linear' slope='.5' intercept='.3'/>";
    hold(&format!("<feComponentTransfer>{functions}</feComponentTransfer>"), 1.0, |image, x, y| {
        let [red, green, blue, alpha] = straight(image, x, y);
        let table = if red < 0.5 { 2.0 * red } else { 1.0 - 1.6 * (red - 0.5) };
        premultiply([
            table,
            [0.1, 0.9, 0.4, 0.6, 0.6][(green * 4.0) as usize],
            1.2 * blue.powf(0.6) - 0.1,
            alpha / 2.0 + 0.3,
        ])
    });
    let long: String = (0..=1000).map(|step| format!("{} ", (f64::from(step) / 1000.0).powi(2))).collect();
    hold(
        &format!("<feComponentTransfer><feFuncR type='table' tableValues='{long}'/></feComponentTransfer>"),
        1.0,
        |image, x, y| {
            let [red, green, blue, alpha] = straight(image, x, y);
            premultiply([red * red, green, blue, alpha])
        },
    );
}

#[test]
fn composite_blend_and_merge() {
    type Formula = fn(f64, f64, f64, f64) -> f64;
    let cases: [(&str, Formula); 8] = [
        ("feComposite", |a, alpha, b, _| a + b * (1.0 - alpha)),
        ("feComposite operator='in'", |a, _, _, beta| a * beta),
        ("feComposite operator='out'", |a, _, _, beta| a * (1.0 - beta)),
        ("feComposite operator='atop'", |a, alpha, b, beta| a * beta + b * (1.0 - alpha)),
        ("feComposite operator='xor'", |a, alpha, b, beta| a * (1.0 - beta) + b * (1.0 - alpha)),
        ("feComposite operator='lighter'", |a, _, b, _| (a + b).min(1.0)),
        ("feComposite operator='arithmetic' k1='.4' k2='.1' k3='.3' k4='.2'", |a, _, b, _| {
            0.4 * a * b + 0.1 * a + 0.3 * b + 0.2
        }),
        ("feBlend mode='multiply'", |a, alpha, b, beta| a * (1.0 - beta) + b * (1.0 - alpha) + a * b),
    ];
    let flood = "<feFlood flood-color='#3399ff' flood-opacity='.6' result='b'/>";
    let merge = "feMerge><feMergeNode/><feMergeNode in='SourceGraphic'/></feMerge";
    let elements = cases.map(|(element, formula)| (format!("{element} in='SourceGraphic' in2='b'/"), formula));
    for (element, formula) in elements.into_iter().chain([(merge.into(), cases[0].1)]) {
        hold(&format!("{flood}<{element}>"), 1.0, |image, x, y| {
            let (a, b) = (at(image, x, y), premultiply([0.2, 0.6, 1.0, 0.6]));
            from_fn(|channel| formula(a[channel], a[3], b[channel], b[3]))
        });
    }
}

#[test]
fn offset_subregion_and_tile() {
    hold("<feOffset dx='3' dy='-2' x='5' width='20'/>", 0.0, |image, x, y| {
        if (5..25).contains(&x) { at(image, x - 3, y + 2) } else { [0.0; 4] }
    });
    hold("<feOffset x='4' y='6' width='7' height='5'/><feTile/>", 1.01, |image, x, y| {
        at(image, 4 + (x - 4).rem_euclid(7), 6 + (y - 6).rem_euclid(5))
    });
}

#[test]
fn blur_and_drop_shadow() {
    let blurred = render(filtered(source(), "blur(3px, 1px)"));
    hold("<feGaussianBlur stdDeviation='3 1'/>", 0.0, |_, x, y| at(&blurred, x, y));
    hold("<feGaussianBlur in='SourceAlpha' stdDeviation='3 1'/>", 0.0, |_, x, y| {
        [0.0, 0.0, 0.0, at(&blurred, x, y)[3]]
    });
    hold("<feDropShadow dx='2.25' dy='-1' stdDeviation='0' flood-color='lime'/>", 1.0, |image, x, y| {
        let (own, shadow) = (at(image, x, y), 0.75 * at(image, x - 2, y + 1)[3] + 0.25 * at(image, x - 3, y + 1)[3]);
        from_fn(|channel| own[channel] + (1.0 - own[3]) * shadow * (channel % 2) as f64)
    });
}

#[test]
fn morphology() {
    for (operator, extreme) in [("erode", f64::min as fn(f64, f64) -> f64), ("dilate", f64::max)] {
        for (across, down) in [(1, 1), (4, 0), (0, 3), (7, 2), (2, 12), (40, 40)] {
            hold(&format!("<feMorphology operator='{operator}' radius='{across} {down}'/>"), 1.01, |image, x, y| {
                let window =
                    (y - down..=y + down).flat_map(|y| (x - across..=x + across).map(move |x| at(image, x, y)));
                window.reduce(|all, one| from_fn(|channel| extreme(all[channel], one[channel]))).unwrap()
            });
        }
    }
}

#[test]
fn convolution() {
    let kernel = [[1.0, -2.0, 3.0], [0.5, 4.0, 1.5]];
    type Edge = fn(i32, i32) -> i32;
    let edges: [(&str, Edge); 3] =
        [("none", |at, _| at), ("duplicate", |at, side| at.clamp(0, side - 1)), ("wrap", i32::rem_euclid)];
    for ((mode, edge), keeps_alpha) in edges.into_iter().flat_map(|edge| [(edge, false), (edge, true)]) {
        let attributes = format!("targetX='0' targetY='1' edgeMode='{mode}' preserveAlpha='{keeps_alpha}'");
        hold(
            &format!("<feConvolveMatrix order='3 2' kernelMatrix='1 -2 3 .5 4 1.5' {attributes}/>"),
            1.6,
            |image, x, y| {
                let read = |row, column| {
                    (if keeps_alpha { straight } else { at })(image, edge(x + column, WIDTH), edge(y - 1 + row, HEIGHT))
                };
                let term = |index: i32, channel: usize| {
                    read(index / 3, index % 3)[channel] * kernel.as_flattened()[5 - index as usize]
                };
                let sum: Rgba =
                    from_fn(|channel| ((0..6).map(|index| term(index, channel)).sum::<f64>() / 8.0).clamp(0.0, 1.0));
                if keeps_alpha {
                    premultiply([sum[0], sum[1], sum[2], at(image, x, y)[3]])
                } else {
                    sum.map(|channel| channel.min(sum[3]))
                }
            },
        );
    }
}

#[test]
fn displacement() {
    hold("<feDisplacementMap in2='SourceGraphic' scale='7.3' xChannelSelector='G'/>", 1.01, |image, x, y| {
        let [_, across, _, down] = straight(image, x, y).map(|channel| (7.3 * (channel - 0.5) + 0.5).floor() as i32);
        at(image, x + across, y + down)
    });
}

#[test]
fn a_flood_displaces_a_square_whole() {
    let text = "<svg xmlns='http://www.w3.org/2000/svg' width='80' height='80'>
        <filter id='f' filterUnits='userSpaceOnUse' x='0' y='0' width='80' height='80'>
          <feFlood flood-color='red' result='m'/>
          <feDisplacementMap in='SourceGraphic' in2='m' scale='12' xChannelSelector='R' yChannelSelector='R'/>
        </filter>
        <rect x='30' y='30' width='20' height='20' fill='blue' filter='url(#f)'/></svg>";
    let expected = drawn(80, 80, |x, y| if (24..44).contains(&x) && (24..44).contains(&y) { BLUE } else { CLEAR });
    assert_eq!(render(Job::new(ok(read(text, Access::default())))), expected);
}

fn dot(first: [f64; 3], second: [f64; 3]) -> f64 {
    (0..3).map(|axis| first[axis] * second[axis]).sum()
}

fn unit(vector: [f64; 3]) -> [f64; 3] {
    vector.map(|part| part / dot(vector, vector).sqrt())
}

#[test]
fn lighting() {
    /// The direction to the light from a point of the surface, and the share of the light that arrives.
    type Light = fn([f64; 3]) -> ([f64; 3], f64);
    let lights: [(&str, Light); 3] = [
        ("<feDistantLight azimuth='90' elevation='30'/>", |_| ([0.0, 0.75_f64.sqrt(), 0.5], 1.0)),
        ("<fePointLight x='9' y='20' z='12'/>", |[x, y, z]| (unit([9.0 - x, 20.0 - y, 12.0 - z]), 1.0)),
        (
            "<feSpotLight z='30' pointsAtX='20' pointsAtY='15' specularExponent='3' limitingConeAngle='25'/>",
            |[x, y, z]| {
                let direction = unit([-x, -y, 30.0 - z]);
                let cosine = -dot(direction, unit([20.0, 15.0, -30.0]));
                (direction, cosine.powi(3) * ((cosine - 25_f64.to_radians().cos()) / 0.016).clamp(0.0, 1.0))
            },
        ),
    ];
    for (element, light) in lights {
        let lit = |image: &Image, x: i32, y: i32| {
            let height = |across: i32, down: i32| {
                2.0 * at(image, (x + across).clamp(0, WIDTH - 1), (y + down).clamp(0, HEIGHT - 1))[3]
            };
            let sobel = |rise: &dyn Fn(i32) -> f64| -(rise(-1) + 2.0 * rise(0) + rise(1)) / 4.0;
            let normal = [
                sobel(&|down| height(1, down) - height(-1, down)),
                sobel(&|across| height(across, 1) - height(across, -1)),
                1.0,
            ];
            (unit(normal), light([f64::from(x) + 0.5, f64::from(y) + 0.5, height(0, 0)]))
        };
        let coloured = |strength: f64| [1.0, 0.6, 0.2].map(|channel| (channel * strength).clamp(0.0, 1.0));
        let attributes =
            "surfaceScale='2' lighting-color='#f93' diffuseConstant='1.2' specularConstant='.9' specularExponent='5'";
        hold(&format!("<feDiffuseLighting {attributes}>{element}</feDiffuseLighting>"), 1.0, |image, x, y| {
            let (normal, (direction, share)) = lit(image, x, y);
            let [red, green, blue] = coloured(1.2 * dot(normal, direction) * share);
            [red, green, blue, 1.0]
        });
        hold(&format!("<feSpecularLighting {attributes}>{element}</feSpecularLighting>"), 1.0, |image, x, y| {
            let (normal, ([across, down, up], share)) = lit(image, x, y);
            let [red, green, blue] = coloured(0.9 * dot(normal, unit([across, down, up + 1.0])).powi(5) * share);
            [red, green, blue, red]
        });
    }
}

/// Perlin's noise for each channel, at a point that is not negative.
fn noise(seed: u64) -> impl Fn([f64; 2]) -> Rgba {
    let mut numbers = std::iter::successors(Some(seed), |state| Some(state * 16807 % 0x7fff_ffff))
        .skip(1)
        .map(|number| number as usize);
    let parts = Vec::from_iter(numbers.by_ref().take(2048).map(|number| (number % 512) as f64 - 256.0));
    let mut order = Vec::from_iter(0..256);
    (1..256).rev().zip(numbers).for_each(|(index, number)| order.swap(index, number % 256));
    move |[x, y]| {
        from_fn(|channel| {
            let corner = |across: usize, down: usize| {
                let index = 512 * channel + 2 * order[(order[(x as usize + across) % 256] + y as usize + down) % 256];
                dot(
                    unit([parts[index], parts[index + 1], 0.0]),
                    [x.fract() - across as f64, y.fract() - down as f64, 0.0],
                )
            };
            let between = |t: f64, from: f64, to: f64| from + t * t * (3.0 - 2.0 * t) * (to - from);
            let row = |down| between(x.fract(), corner(0, down), corner(1, down));
            between(y.fract(), row(0), row(1))
        })
    }
}

#[test]
fn turbulence() {
    let noise = noise(9);
    for kind in ["fractalNoise", "turbulence"] {
        hold(
            &format!("<feTurbulence type='{kind}' baseFrequency='.11 2.3' numOctaves='3' seed='9'/>"),
            2.5,
            |_, x, y| {
                let octaves = [1.0, 2.0, 4.0].map(|detail| {
                    noise([f64::from(x + 1) * 0.11 * detail, f64::from(y + 1) * 2.3 * detail])
                        .map(|value| value / detail)
                });
                let each = |channel: usize| octaves.iter().map(move |octave| octave[channel]);
                premultiply(from_fn(|channel| match kind {
                    "turbulence" => each(channel).map(f64::abs).sum(),
                    _ => each(channel).sum::<f64>() / 2.0 + 0.5,
                }))
            },
        );
    }
}

#[test]
fn stitched_noise_meets_itself() {
    let noise = "<feTurbulence type='fractalNoise' baseFrequency='.013' stitchTiles='stitch'/>";
    let image = run(drawn(400, 20, |_, _| RED), noise);
    (0..20).for_each(|y| assert_near(image.pixel(0, y), image.pixel(399, y), 4));
}
