//! The rasteriser, on meshes whose pictures can be worked out.

use std::sync::Arc;

use lasur_cpu::{Backend, Cancel, Control, Engine, Error, Layers};
use lasur_css::{BlendMode, CompositeOperator};
use lasur_diagnostic::SourceText;
use lasur_glsl::{Alpha, NoIncludes, Options, Role, Shader, compile};
use lasur_graph::{Depth, Draw, Graph, Image, Mesh, MeshGrid, Node, Optimised, Rect, Shading, Texture};
use lasur_ir::{Filter, Wrap};

use crate::harness::{render, speckles};

/// A mesh over 200 x 120 speckles. `place` is a vertex's clip position, from `p`, its position at rest.
struct Scene {
    graph: Graph,
    node: Node,
    image: Arc<Image>,
}

fn scene(tiles: [u32; 2], detached: bool, place: &str, colour: &str) -> Scene {
    let shared = "varying vec2 uv; uniform sampler2D u_texture;";
    let vertex = format!(
        "{shared} attribute vec2 a_texCoord; void main() {{ uv = a_texCoord; vec2 p = 2. * uv - 1.; gl_Position = {place}; }}"
    );
    let options = Options { role: Role::Filter, detached, ..Options::default() };
    let vertex = compile(SourceText::new("v", vertex), &options, &mut NoIncludes).unwrap();
    let fragment = format!("{shared} void main() {{ {colour}; }}");
    let fragment =
        compile(SourceText::new("f", fragment), &Options { vertex: Some(&vertex), ..options }, &mut NoIncludes)
            .unwrap();

    let (mut graph, image) = (Graph::new(), speckles(3, 200, 120));
    let input = graph.image(image.clone());
    let texture = Texture { node: input, wrap: [Wrap::Clamp; 2], filter: Filter::LINEAR, premultiplied: true };
    let shading = |shader: &Shader| Shading {
        shader: Arc::new(Optimised::new(shader).unwrap()),
        uniforms: Vec::new(),
        textures: shader.samplers.iter().map(|sampler| sampler.is_read.then_some(texture)).collect(),
    };
    let node = graph.draw(Draw {
        fragment: shading(&fragment),
        mesh: Some(Mesh { vertex: shading(&vertex), topology: MeshGrid { tiles, detached }.into() }),
        size: image.size(),
        alpha: Alpha::Premultiplied,
        mix: (BlendMode::Normal, CompositeOperator::SourceAtop),
        input: Some(input),
    });
    Scene { graph, node, image }
}

impl Scene {
    fn boxed(&self) -> Image {
        render(&self.graph, self.node, Rect::of(self.image.size()), Depth::Eight)
    }

    fn ink(&self) -> Rect {
        Engine::new(Backend::Portable)
            .ink(&self.graph, self.node, &mut Layers::default(), &Cancel::default())
            .unwrap()
            .region
    }
}

fn pixels(image: &Image) -> impl Iterator<Item = (u32, u32, [u8; 4])> {
    let [width, height] = image.size().sides();
    (0..height).flat_map(move |y| (0..width).map(move |x| (x, y, image.pixel(x, y))))
}

const AT_REST: &str = "vec4(p, 0, 1)";

#[test]
fn a_mesh_at_rest_gives_back_its_input() {
    for (tiles, detached) in [([1, 1], false), ([7, 13], false), ([33, 9], true), ([333, 150], false)] {
        let scene = scene(tiles, detached, AT_REST, "gl_FragColor = texture2D(u_texture, uv)");
        assert_eq!(scene.ink(), Rect::of(scene.image.size()));
        for (x, y, pixel) in pixels(&scene.boxed()) {
            let expected = Some(scene.image.pixel(x, y)).filter(|pixel| pixel[3] > 0).unwrap_or_default();
            assert_eq!(pixel, expected, "({x}, {y}) of {tiles:?}");
        }
    }
}

#[test]
fn shared_edges_have_no_cracks_and_are_not_blended_twice() {
    // Depth falls in drawing order, so that a pixel which two triangles covered would pass the test twice.
    let place = "vec4(1.3 * p + .04 * sin(9. * p.yx), -.5 * uv.y - .001 * uv.x, 1) * (1.5 + p.x * p.y)";
    for (tiles, detached) in [([5, 4], false), ([41, 37], false), ([19, 23], true), ([400, 300], false)] {
        let picture = scene(tiles, detached, place, "gl_FragColor = vec4(.4)").boxed();
        assert_eq!(pixels(&picture).find(|&(.., pixel)| pixel != [255, 255, 255, 102]), None, "{tiles:?}");
    }
}

#[test]
fn the_outline_is_antialiased_and_has_the_right_area() {
    let scene = scene([9, 9], false, "vec4(.5 * mat2(.96, .28, -.28, .96) * p + .013, 0, 1)", "gl_FragColor = vec4(1)");
    let alphas: Vec<_> = pixels(&scene.boxed()).map(|(.., pixel)| pixel[3]).collect();
    let area = alphas.iter().map(|&alpha| f64::from(alpha) / 255.0).sum::<f64>();
    assert!((area - 6000.0).abs() < 4.0, "{area}");
    let partial = [64, 128, 191].map(|level| alphas.iter().filter(|&&alpha| alpha == level).count());
    assert!(partial.iter().all(|&count| count > 30), "{partial:?}");
    assert_eq!(scene.ink(), Rect::of(scene.image.size()));
}

#[test]
fn varyings_and_their_derivatives_are_in_perspective() {
    // The box stays filled, but its right edge is three times as far away: u = s / (3 - 2 s) at the share s across.
    let place = "vec4(p, 0, 1) * (2. + p.x)";
    let picture = scene([1, 1], false, place, "gl_FragColor = vec4(uv.x, 50. * dFdx(uv.x), gl_FragCoord.w, 1)").boxed();
    for (x, y, [u, slope, inverse_w, _]) in pixels(&picture) {
        let at = |x: u32| (f64::from(x) + 0.5) / (600.0 - 2.0 * (f64::from(x) + 0.5));
        let expected = [at(x), 50.0 * (at(x | 1) - at(x & !1)), 1.0 / (1.0 + 2.0 * at(x))];
        let near = [u, slope, inverse_w]
            .into_iter()
            .zip(expected)
            .all(|(actual, expected)| (f64::from(actual) - 255.0 * expected).abs() < 0.6);
        assert!(near, "({x}, {y})");
    }
}

#[test]
fn a_fold_shows_its_back_by_depth_and_order() {
    // The right half is folded over the left, and drawn after it.
    let folded = |lift: &str| {
        let colour = "if (uv.y > .5 && !gl_FrontFacing) discard; gl_FragColor = gl_FrontFacing ? vec4(1, 0, 0, 1) : vec4(0, 0, .6, .6)";
        let picture = scene([2, 1], false, &format!("vec4(-abs(p.x), p.y, {lift} * max(p.x, 0.), 1)"), colour).boxed();
        [picture.pixel(40, 30), picture.pixel(40, 90), picture.pixel(140, 30)]
    };
    let red = [255, 0, 0, 255];
    assert_eq!(folded("-.5"), [[102, 0, 153, 255], red, [0; 4]]);
    assert_eq!(folded(".5"), [red, red, [0; 4]]);
    assert_eq!(folded("0."), [red, red, [0; 4]], "on a tie the earlier stays");
}

#[test]
fn a_floor_that_passes_behind_the_eye_is_cut_at_the_near_plane() {
    // A floor half a unit below the eye, from 4 units ahead to 4 behind: its far edge is an eighth below the horizon.
    for tiles in [[1, 1], [8, 8], [31, 17]] {
        let picture =
            scene(tiles, false, "vec4(9. * p.x, .5, -4. * p.y - .2, -4. * p.y)", "gl_FragColor = vec4(0, 1, 0, 1)")
                .boxed();
        let alpha = |y: u32| [0, 128, 255][usize::from(y >= 67) + usize::from(y >= 68)];
        assert_eq!(pixels(&picture).find(|&(_, y, pixel)| pixel[3] != alpha(y)), None, "{tiles:?}");
    }
}

#[test]
fn stray_vertices_neither_hang_nor_blow_up_the_bounds() {
    for (stray, limit) in [("sqrt(-p.x)", 200), ("p.x / 0.", 200), ("1e30", 200), ("1e4", 200), ("4.5", 550)] {
        let scene =
            scene([8, 8], false, &format!("vec4(uv == vec2(1) ? {stray} : p.x, p.y, 0, 1)"), "gl_FragColor = vec4(1)");
        assert_eq!(scene.ink(), Rect { start: [0, 0], end: [limit, 120] }, "{stray}");
        assert_eq!(scene.boxed().pixel(100, 60), [255; 4]);
    }
}

#[test]
fn a_region_is_that_part_of_the_whole() {
    let scene = scene([12, 12], false, "vec4(p + vec2(.5, -.3), 0, 1)", "gl_FragColor = texture2D(u_texture, uv)");
    let ink = scene.ink();
    assert_eq!(ink, Rect { start: [0, -18], end: [250, 120] });
    let picture = render(&scene.graph, scene.node, ink, Depth::Eight);
    for (x, y, pixel) in pixels(&scene.image).filter(|(.., pixel)| pixel[3] > 0) {
        assert_eq!(picture.pixel(x + 50, y), pixel);
    }
}

#[test]
fn quads_do_not_move_with_the_region() {
    let scene = scene([3, 3], false, AT_REST, "gl_FragColor = vec4(fwidth(texture2D(u_texture, uv).rgb), 1)");
    let grown = render(&scene.graph, scene.node, Rect { start: [-1, -3], end: [200, 120] }, Depth::Eight);
    assert_eq!(pixels(&scene.boxed()).find(|&(x, y, pixel)| grown.pixel(x + 1, y + 3) != pixel), None);
}

#[test]
fn a_scattered_mesh_is_refused() {
    let scene = scene([200, 200], false, "vec4(sin(9e3 * p + 777. * p.yx * p.yx), 0, 1)", "gl_FragColor = vec4(1)");
    let (plan, cancel) =
        (scene.graph.plan(scene.node, Rect::of(scene.image.size()), Depth::Eight).unwrap(), Cancel::default());
    let control = Control { cancel: &cancel, advance: &|_| {} };
    let outcome = Engine::new(Backend::Portable).run(plan, &mut Image::clone(&scene.image), None, control);
    assert!(matches!(outcome, Err(Error::Overdraw)));
}
