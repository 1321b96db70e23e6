//! A drawing as a source: its size, and filters, masks and blends wherever they stand.

use super::*;

const SQUARE: &str = "<rect x='10' y='10' width='10' height='10' fill='red'";
const INVERT: &str = "<script id='invert' type='x-shader/x-fragment'>uniform float amount; // = 1.0
    void main() { vec4 c = texture2D(s_texture, v_texCoord); gl_FragColor = vec4(mix(c.rgb, c.a - c.rgb, amount), c.a); }</script>";
const CYAN: [u8; 4] = [0, 255, 255, 255];

#[test]
fn it_is_sharp_at_any_size_and_its_filters_follow() {
    let job = drawing(&format!("<filter id='f' width='2'><feOffset dx='5'/></filter>{SQUARE} filter='url(#f)'/>"));
    let expected = drawn(400, 400, |x, y| if (150..250).contains(&x) && (100..200).contains(&y) { RED } else { CLEAR });
    assert_eq!(render(sized("400x", job.clone())), expected);
    assert_eq!(render(Job { scale: Scale::Factor(10.0), ..job }), expected);
}

#[test]
fn it_meets_another_shape_as_it_says_or_as_it_is_told() {
    let page = |root: &str| ok(read(format!("<svg {root}><rect width='100%' height='50%'/></svg>"), Access::default()));
    let shown = |page: Page| painted(&render(sized("80x40", Job::new(page))));
    assert_eq!(shown(page("viewBox='0 0 4 4'")), [20, 0, 60, 20]);
    assert_eq!(shown(page("viewBox='0 0 4 4' width='9' height='30' preserveAspectRatio='xMaxYMin'")), [40, 0, 80, 20]);
    assert_eq!(shown(page("viewBox='0 0 4 4'").fit(Fit::Fill)), [0, 0, 80, 20]);
    assert_eq!(shown(page("width='4' height='4'").fit(Fit::Contain)), [20, 0, 60, 20]);
    assert_eq!(shown(page("")), [0, 0, 80, 20]);

    let size = |text: &str| ok(read(text, Access::default())).size(1.0).unwrap().sides();
    assert_eq!([size("<svg/>"), size("<svg width='9'><rect width='500' height='400'/></svg>")], [[300, 150], [9, 400]]);
    let narrow = ok(read("<svg viewBox='0 0 1.5 1'/>", Access::default()));
    assert_eq!(prepare(sized("300x", Job::new(narrow))).size().sides(), [300, 200]);
}

#[test]
fn it_can_be_a_layer_and_be_filtered() {
    let Job { source, .. } = drawing(&format!("{SQUARE}/>"));
    let layer = Layer { filter: ok("invert(1)".parse()), ..Layer::new(source).at(-5, -5) };
    let image = render(Job::new(flat(BLUE)).layer(layer));
    assert_eq!([image.pixel(4, 4), image.pixel(5, 5)], [BLUE, CYAN]);
}

#[test]
fn functions_and_shaders_work_wherever_they_are_written() {
    for function in
        ["invert(1)", "custom(url(#invert))", "custom(named)", "sepia(0) custom(url(#invert), amount var(--all))"]
    {
        let sheet = format!("{INVERT}<style>@filter named {{ src: url(#invert) }} :root {{ --all: 1 }}</style>");
        let places = [
            format!("{SQUARE} filter='{function}'/>"),
            format!("{SQUARE} filter='blur(9px)' style='-webkit-filter: {function}'/>"),
            format!("<style>.a {{ filter: {function} !important }}</style>{SQUARE} class='a' style='filter: none'/>"),
            format!("<defs>{SQUARE} id='a' filter='{function}'/></defs><use href='#a' transform='rotate(90 15 15)'/>"),
            format!("<pattern id='p' width='40' height='40' patternUnits='userSpaceOnUse'>{SQUARE} filter='{function}'/></pattern>
                <rect width='40' height='40' fill='url(#p)'/>"),
            format!("<filter id='f' x='0' y='0'><feImage href='#a'/></filter><defs>{SQUARE} id='a' filter='{function}'/></defs>
                <rect width='40' height='40' filter='url(#f)'/>"),
        ];
        for place in places {
            let job = drawing(&format!("{sheet}{place}"));
            assert_eq!(warnings(job.clone()), [""; 0]);
            let image = render(job);
            assert_eq!((image.pixel(15, 15), painted(&image)), (CYAN, [10, 10, 20, 20]), "{place}");
        }
    }
}

#[test]
fn a_shader_gets_its_elements_box_the_time_and_settings() {
    let shader = "<script id='s' type='x-shader/x-fragment'>uniform float blue;
        void mainImage(out vec4 c, vec2 p) { c = vec4(iResolution.x, iFrame, blue, 255) / 255.; }</script>";
    let squares: String =
        (0..30).map(|x| format!("<rect x='{x}' y='30' width='1' height='1' filter='custom(url(#s))'/>")).collect();
    let job = drawing(&format!("{shader}{SQUARE} filter='custom(url(#s))'/>{squares}")).set("blue", 7.0);
    let job = lasting(3, sized("80x", job));
    let shown = Vec::from_iter(frames(job.clone()).iter().map(|frame| [frame.pixel(30, 30), frame.pixel(59, 60)]));
    assert_eq!(shown, [0, 1, 2].map(|frame| [[20, frame, 7, 255], [2, frame, 7, 255]]));

    let render = prepare(job);
    ok(render.for_each(|_, _| Ok(())));
    assert_eq!(render.effort().paints, 1);
}

#[test]
fn a_shadow_takes_its_elements_colour_and_is_not_cut_off() {
    let image =
        render(drawing("<path d='M2 5H8' stroke='red' stroke-width='2' filter='drop-shadow(30px 30px 0 blue)'/>"));
    assert_eq!((image.pixel(35, 35), painted(&image)), (BLUE, [2, 4, 38, 36]));
    let image = render(drawing(&format!("<g color='lime' font-size='12'>{SQUARE} filter='drop-shadow(1em 0)'/></g>")));
    assert_eq!((image.pixel(31, 15), painted(&image)), (GREEN, [10, 10, 32, 20]));
}

#[test]
fn masks_and_clips_hold_filters() {
    let mask = "<mask id='m'><rect width='15' height='40' fill='black' filter='invert(.6)'/></mask>";
    let clip = "<clipPath id='c'><rect width='40' height='12'/></clipPath>";
    let image = render(drawing(&format!("{mask}{clip}{SQUARE} mask='url(#m)' clip-path='url(#c)' opacity='.5'/>")));
    assert_eq!(painted(&image), [10, 10, 15, 12]);
    assert_near(image.pixel(12, 11), [255, 0, 0, 77], 1);
}

#[test]
fn a_blend_reaches_as_far_as_its_group_is_isolated() {
    // A large layer is fused, and a small one is computed at once.
    for (size, middle) in [("40x", 20), ("800x", 400)] {
        for (isolation, expected) in [("auto", CYAN), ("isolate", RED)] {
            let body = format!(
                "<rect width='40' height='40' fill='black' filter='invert(1)'/><g style='isolation: {isolation}'>
                <rect width='30' height='30' fill='red' style='mix-blend-mode: difference'/></g>
                <rect width='1' height='1' fill='lime' style='mix-blend-mode: multiply'/>"
            );
            let image = ok(prepare(sized(size, drawing(&body))).image());
            assert_eq!([image.pixel(middle, middle), image.pixel(0, 0)], [expected, [0, expected[1], 0, 255]]);
        }
    }
}

#[test]
fn hundreds_of_layers_share_a_few_programs() {
    let compiled = |count: u32| {
        let dot = |index: u32| {
            let (x, y, blur) = (5 + index % 30, 5 + index / 30, 1 + index % 7);
            format!("<circle cx='{x}' cy='{y}' r='1' style='filter: blur(.{blur}px); mix-blend-mode: multiply'/>")
        };
        let renderer = ok(Renderer::new(&Default::default()));
        ok(ok(renderer.prepare(sized("400x", drawing(&(0..count).map(dot).collect::<String>())))).image());
        renderer.programs()
    };
    assert_eq!(compiled(600), compiled(10));
}

#[test]
fn level_and_upright_lines_are_drawn() {
    let image = render(drawing(
        "<path d='M5 10H35' stroke='red' stroke-width='2'/><line x1='9' x2='9' y1='20' y2='30' stroke='blue' stroke-width='2'/>",
    ));
    assert_eq!([image.pixel(20, 9), image.pixel(8, 25)], [RED, BLUE]);
}

#[test]
fn text_is_set_in_any_family() {
    for family in ["serif", "sans-serif", "monospace", "Arial", "No Such Family"] {
        let [left, top, right, bottom] =
            painted(&render(drawing(&format!("<text x='4' y='30' font-size='30' font-family='{family}'>H</text>"))));
        assert!(right - left > 10 && top < 14 && bottom == 30, "{family}");
    }
}

#[test]
fn one_warning_names_what_is_left_out() {
    let body = format!(
        "<script>alert(1)</script><style>@media print {{ rect {{ fill: blue }} }} rect {{ animation: spin 1s }}</style>
        <foreignObject/>{SQUARE} onclick='go()' filter='blur(-1px)'><animate attributeName='x'/></rect>
        <g filter='url(#gone)'/><use href='icons.svg#a'/><text>\u{10fffd}</text>"
    );
    let [warning] = &warnings(drawing(&body))[..] else { panic!("there is one warning") };
    for what in [
        "`a.svg`",
        "scripts",
        "@media print",
        "CSS animation",
        "foreignObject",
        "blur(-1px)",
        "SMIL",
        "#gone",
        "icons.svg",
        "\u{10fffd}",
    ] {
        assert!(warning.contains(what), "{warning} lacks {what}");
    }
    assert_eq!(render(drawing(&body)).pixel(10, 10), RED);
}
