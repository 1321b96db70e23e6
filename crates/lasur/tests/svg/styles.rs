//! CSS as today's editors and people write it.

use super::*;

const SQUARE: &str = "<rect x='10' y='10' width='10' height='10'";

/// The picture of a drawing that leaves nothing out.
#[track_caller]
fn whole(job: Job) -> Image {
    assert_eq!(warnings(job.clone()), [""; 0]);
    render(job)
}

fn styled_square(style: &str) -> Job {
    drawing(&format!("{SQUARE} fill='red' style='{style}'/>"))
}

#[test]
fn no_declaration_takes_the_rest_of_its_block_with_it() {
    let block = "filter: drop-shadow(10px 10px rgba(0, 0, 255, .6)); font: 30px/1.2 serif; fill: /* a */ lime";
    for job in [styled_square(block), drawing(&format!("<style>rect {{ {block} }}</style>{SQUARE}/>"))] {
        let image = whole(job);
        assert_eq!([image.pixel(15, 15), image.pixel(25, 25)], [GREEN, [0, 0, 255, 153]]);
    }
    let text = |font: &str| whole(drawing(&format!("<text y='30' style='font: {font}; fill: blue'>H</text>")));
    assert_eq!(text("bold 2rem / calc(1 + 1) A, serif"), text("bold 32px A, serif"));

    let job = styled_square("grid-area: 1 / 2; fill: blue");
    assert!(warnings(job.clone())[0].contains("grid-area: 1 / 2"));
    assert_eq!(render(job).pixel(15, 15), BLUE);
}

#[test]
fn any_css_colour_works_and_a_wrong_one_gives_way() {
    for (colour, expected) in [
        ("color(display-p3 1 .3529 0)", [255, 72, 0, 255]),
        ("light-dark(rgb(1, 2, 3), rgb(4, 5, 6))", [1, 2, 3, 255]),
        ("oklch(100% 0 0)", [255; 4]),
        ("rgb(0 0 255 / 60%)", [0, 0, 255, 153]),
        ("RebeccaPurple", [102, 51, 153, 255]),
        ("currentcolor", GREEN),
    ] {
        for place in [format!("fill='{colour}'"), format!("fill='red' style='fill: {colour}'")] {
            assert_near(whole(drawing(&format!("{SQUARE} color='lime' {place}/>"))).pixel(15, 15), expected, 1);
        }
    }
    let job = styled_square("fill: blue; fill: color(unheard 1 0 0)");
    assert!(warnings(job.clone())[0].contains("fill: color(unheard 1 0 0)"));
    assert_eq!(render(job).pixel(15, 15), BLUE);
}

#[test]
fn css_transforms_have_units() {
    for (transform, expected) in [
        ("translate(10px, 5px)", [20, 15, 30, 25]),
        ("translateX(calc(25% + 1px)) translateY(1rem)", [21, 26, 31, 36]),
        ("rotate(.25turn); transform-origin: center", [20, 10, 30, 20]),
        ("matrix(1, 0, 0, 2, 3, 0)", [13, 20, 23, 40]),
        ("none", [10, 10, 20, 20]),
    ] {
        let body = format!("{SQUARE} transform='scale(.5)' style='transform: {transform}'/>");
        assert_eq!(painted(&whole(drawing(&body))), expected, "{transform}");
    }
    let job = drawing(&format!("{SQUARE} transform='scale(.5)' style='transform: rotate(20)'/>"));
    assert!(warnings(job.clone())[0].contains("rotate(20)"));
    assert_eq!(painted(&render(job)), [5, 5, 10, 10]);
}

#[test]
fn the_root_is_a_css_box() {
    let root = |style: &str| {
        let square = "<rect x='1' y='1' width='1' height='1' fill='red'/>";
        format!("<svg width='80' height='40' viewBox='0 0 4 4' style='{style}'>{square}</svg>")
    };
    let page = |style: &str| Job::new(ok(read(root(style), Access::default())));
    for style in ["background: blue", "background: red; background-color: rgb(0 0 255)"] {
        let image = whole(page(style));
        assert_eq!([image.pixel(0, 0), image.pixel(79, 39), image.pixel(35, 15)], [BLUE, BLUE, RED]);
        assert_eq!(whole(sized("40x80", page(style))).pixel(0, 0), BLUE);
    }
    let shadowed = page("filter: drop-shadow(3px 2px)");
    assert_eq!(painted(&whole(shadowed.clone())), [30, 10, 43, 22]);
    assert_eq!(painted(&whole(sized("160x", shadowed))), [60, 20, 86, 44]);
    assert_eq!(whole(page("background: blue; filter: invert(1)")).pixel(0, 0), [255, 255, 0, 255]);

    let outer = file("<image href='b.svg' width='40' height='20'/>");
    let image = whole(Job::new(ok(read(outer, access(&[("b.svg", &root("background: blue"))])))));
    assert_eq!((image.pixel(0, 0), painted(&image)), (BLUE, [0, 0, 40, 20]));
}

#[test]
fn css_sets_geometry_and_keeps_spaces() {
    let sheet = "<style>#a { x: 2px } rect { x: 9px; y: calc(1rem - 2 * 5px); width: 7px !important }</style>";
    let body = format!("{sheet}<rect id='a' x='30' height='1' style='width: 1px; height: 4px'/>");
    assert_eq!(painted(&whole(drawing(&body))), [2, 6, 9, 10]);
    assert_eq!(painted(&whole(drawing("<path style='d: path(\"M1 2H5V6H1Z\")'/>"))), [1, 2, 5, 6]);
    assert_eq!(painted(&whole(drawing("<rect width='1rem' height='calc(2px + 3px)'/>"))), [0, 0, 16, 5]);

    let text = |attribute: &str| whole(drawing(&format!("<text y='30' {attribute}>l    l</text>")));
    assert_eq!(text("style='white-space: pre'"), text("xml:space='preserve'"));
    assert_ne!(text("style='white-space: pre'"), text(""));
}

#[test]
fn what_css_asks_in_vain_is_named() {
    for (attribute, named) in [
        ("vector-effect='non-scaling-stroke'", "vector-effect"),
        ("style='vector-effect: non-scaling-stroke'", "vector-effect"),
        ("clip-path='circle()'", "circle()"),
        ("style='clip-path: inset(1px)'", "inset(1px)"),
        ("style='text-transform: uppercase'", "text-transform"),
        ("style='transform-box: fill-box'", "transform-box"),
        ("stroke-width='2vw'", "2vw"),
        ("style='x: calc(50% - 1em)'", "calc(50% - 1em)"),
    ] {
        assert!(warnings(drawing(&format!("{SQUARE} {attribute}/>"))).concat().contains(named), "{attribute}");
    }
    whole(styled_square("text-transform: none; vector-effect: none; text-decoration-style: solid; line-height: 1"));
}

#[test]
fn a_linked_filter_misses_only_what_it_uses() {
    let text = file(
        "<filter id='still'><feFlood/></filter><use href='#gone'/>
        <filter id='moving'><feFlood><animate/></feFlood></filter><filter id='heir' href='#moving'/>",
    );
    let options = LoadOptions { access: access(&[("f.svg", &text)]), ..Default::default() };
    let warned = |id: &str| {
        let filter = ok(Filter::compile(&format!("url(f.svg#{id})"), &options));
        warnings(Job { filter, ..Job::new(flat(RED)) }).concat()
    };
    assert_eq!(warned("still"), "");
    assert!(warned("moving").contains("SMIL") && warned("heir").contains("SMIL"));
}
