//! Transitions, animations, and what each frame does again.

use super::*;

const FADE: &str =
    "<style>div { background: red; transition: background 1s linear } div:hover { background: blue }</style><div>";

/// Something of every kind that moves.
const BUSY: &str = "<style>div { background: red; float: left; animation: .7s ease-in infinite alternate }
    @keyframes grow { to { width: 33px; background: lime } } @keyframes turn { to { transform: rotate(1turn) scale(1.4) } }
    @keyframes soften { 50% { filter: blur(2px); opacity: .3 } } p { columns: 2; clear: both; margin: 0; font-size: 6px }
    b { padding: 0 3px; animation: grow 1s }</style>
    <div style='animation-name: grow'>a b</div><div style='animation-name: turn'></div>
    <div style='animation-name: soften'></div><p>one <b>two</b> three four five six seven eight nine ten";

fn effort(job: Job) -> [Effort; 2] {
    let (render, mut first) = (prepare(job), None);
    ok(render.for_each(|_, _| Ok(_ = first.get_or_insert(render.effort()))));
    [first.unwrap(), render.effort()]
}

#[test]
fn hovering_plays_from_rest_if_the_job_has_a_time_and_is_settled_otherwise() {
    let hovered = || job(page(FADE).hover("div"));
    let played: Vec<_> = frames(during("1.5s", "2", hovered())).iter().map(|image| image.pixel(0, 0)).collect();
    assert_eq!(played, [RED, [128, 0, 128, 255], BLUE]);
    assert_eq!(pixel(at(".5s", hovered())), played[1]);
    assert_eq!((frames(hovered()).len(), pixel(hovered()), pixel(job(page(FADE)))), (1, BLUE, RED));
}

#[test]
fn hovering_reaches_ancestors_siblings_and_what_was_not_displayed() {
    let markup = "<style>body:hover > div { background: red } div:hover + p { display: block; background: blue }
        p { display: none; margin: 0; height: 20px }</style><div><i></i></div><p>";
    let image = render(job(page(markup).hover("i")));
    assert_eq!((image.pixel(0, 0), image.pixel(0, 30)), (RED, BLUE));
}

#[test]
fn a_page_lasts_as_long_as_its_animations() {
    let length = |animation: &str| {
        let markup =
            format!("<style>@keyframes a {{ to {{ opacity: 0 }} }}</style><div style='animation: a {animation}'>");
        prepare(job(page(&markup))).frames().len()
    };
    assert_eq!([".1s", "1s .5s 2", "1s infinite alternate", "1s paused"].map(length), [3, 75, 60, 1]);
}

#[test]
fn a_paused_animation_stays_where_its_delay_puts_it() {
    let markup = "<style>@keyframes a { to { opacity: 0 } }</style><div style='background: red; animation: a 4s -3s linear paused'>";
    assert_eq!(pixel(at("9s", job(page(markup)))), [255, 0, 0, 64]);
}

#[test]
fn any_frame_is_the_same_alone_as_in_the_whole_run() {
    let whole = during("2s", "6", job(page(BUSY)));
    let all = frames(whole.clone());
    assert!(all.windows(2).all(|pair| pair[0] != pair[1]));
    for start in [11, 3, 7, 1] {
        let timing = Timing { range: FrameRange { start, end: Some(start + 1) }, ..whole.timing };
        assert!(render(Job { timing, ..whole.clone() }) == all[start as usize], "frame {start}");
    }
    let render = prepare(whole);
    ok(render.for_each(|_, _| Ok(())));
    assert!(ok(render.image()) == all[0], "time may run backwards");
}

#[test]
fn filters_opacity_and_transforms_lay_out_and_paint_nothing_again() {
    let ends = [
        "filter: blur(3px) hue-rotate(1turn)",
        "filter: custom(url(a.frag), amount 1)",
        "backdrop-filter: blur(3px)",
        "opacity: .2",
        "transform: translate(9px, 3.5px) rotate(30deg) scale(1.5)",
        "transform: perspective(99px) rotateY(70deg)",
        "rotate: 1turn; scale: .5; translate: 50%",
    ];
    let shader = "uniform float amount; void main() { gl_FragColor = texture2D(s_texture, v_texCoord + amount); }";
    for end in ends {
        let markup = format!(
            "<style>@keyframes a {{ to {{ {end} }} }} #t {{ transition: 1s }} #t:hover {{ {end} }} div::after {{ content: 'x' }}
            div, div::after {{ display: block; background: #f008; border-radius: 4px }} #a, #a::after {{ animation: a 1s }}
            </style><body style='background: linear-gradient(red, blue)'><div id=a>a</div><div id=t>b</div>"
        );
        let job = during("1s", "8", job(page_with(&markup, &[("a.frag", shader)]).hover("#t")));
        let ([first, last], all) = (effort(job.clone()), frames(job));
        assert!(first.layouts == 1 && first.paints > 0 && all[1] != all[5], "{end}");
        assert_eq!(last, first, "{end}");
    }
}

#[test]
fn a_change_of_colour_paints_only_its_own_layer_and_only_while_it_lasts() {
    let markup = format!("<body style='background: gold'><p style='filter: blur(1px); margin: 0'>text</p>{FADE}");
    let [first, last] = effort(during("2s", "4", job(page(&markup).hover("div"))));
    assert_eq!((first, last), (Effort { layouts: 1, paints: 2 }, Effort { layouts: 5, paints: 6 }));
}

#[test]
fn an_animated_variable_reaches_filters_and_transforms() {
    let markup = "<style>@property --n { syntax: '<number>'; inherits: true; initial-value: 0 } @keyframes a { to { --n: 1 } }
        body { animation: a 1s linear } div { background: red; filter: opacity(var(--n)); translate: calc(var(--n) * 40px) }</style><div>";
    let image = render(at(".5s", job(page(markup))));
    assert_eq!((image.pixel(19, 0), image.pixel(20, 0)), (CLEAR, [255, 0, 0, 128]));
}

#[test]
fn the_elements_of_an_inline_svg_move_too() {
    let markup = "<style>@keyframes a { to { transform: translateX(40px); fill: blue } } rect { fill: red; animation: a 1s linear }</style>
        <svg width=60 height=20 style='display: block'><rect width=20 height=20 /></svg>";
    let image = render(at(".5s", job(page(markup))));
    assert_eq!((image.pixel(19, 0), image.pixel(20, 0)), (CLEAR, [128, 0, 128, 255]));
}
