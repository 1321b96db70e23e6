//! `url()` in a filter.

use super::*;

const FILTERS: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='0' height='0' style='display: none'>
    <style>rect, svg { filter: blur(9px); display: none } .ink { flood-color: lime }</style>
    <filter id='flood' x='-.25' y='0' width='1.5' height='2'><feFlood class='ink'/></filter>
    <filter id='swap'><feColorMatrix values='0 0 1 0 0  0 1 0 0 0  1 0 0 0 0  0 0 0 1 0'/></filter>
    <filter id='move' width='2'><feOffset dx='4'/></filter>
    <filter id='picture'><feImage href='blue.png' preserveAspectRatio='none'/></filter>
    <filter id='empty'/></svg>";

fn options() -> LoadOptions {
    LoadOptions {
        access: access(&[("in/f.svg", FILTERS)]).with_file("in/blue.png", png(flat(BLUE))),
        ..Default::default()
    }
}

fn job(filter: &str) -> Job {
    Job { filter: ok(Filter::compile(filter, &options())), ..Job::new(flat(RED)) }
}

#[test]
fn the_bounds_grow_to_what_it_paints_of_its_region() {
    let flooded = prepare(job("url(in/f.svg#flood)"));
    assert_eq!((flooded.size().sides(), flooded.source_position()), ([24, 32], [4, 0]));
    assert_eq!(ok(flooded.image()), drawn(24, 32, |_, _| GREEN));
    assert_eq!(render(Job { bounds: Bounds::Box, ..job("url(in/f.svg#flood)") }), flat(GREEN));
    assert_eq!(render(job("url('in/f.svg#swap')")), flat(BLUE));
}

#[test]
fn its_lengths_follow_the_scale() {
    assert_eq!(painted(&render(job("url(in/f.svg#move)"))), [4, 0, 20, 16]);
    assert_eq!(painted(&render(Job { scale: Scale::Factor(2.0), ..job("url(in/f.svg#move)") })), [8, 0, 24, 16]);
}

#[test]
fn it_works_in_chains_sheets_and_data_urls() {
    assert_eq!(pixel(job("invert(1) url(in/f.svg#swap) invert(1)")), BLUE);
    assert_eq!(render(job("url(in/f.svg#picture)")).pixel(9, 9), BLUE);
    assert_eq!(
        pixel(job("url(\"data:image/svg+xml,<svg><filter id='f'><feFlood flood-color='%2300f'/></filter></svg>#f\")")),
        BLUE
    );
    let sheet = ok(StyleSheet::parse("a.css", "img { filter: url(in/f.svg#swap) }"));
    let filter = ok(Filter::styled(&Style { sheet: Some(sheet), ..Style::default() }, &options()));
    assert_eq!(pixel(Job { filter, ..Job::new(flat(RED)) }), BLUE);
}

#[test]
fn a_transition_to_it_jumps_halfway() {
    let filter = ok(Filter::styled(&moving("none", "url(in/f.svg#swap)"), &options()));
    let timing = Timing { fps: Some(ok("4".parse())), ..Timing::default() };
    let colours =
        Vec::from_iter(frames(Job { filter, timing, ..Job::new(flat(RED)) }).iter().map(|frame| frame.pixel(0, 0)));
    assert_eq!(colours, [RED, RED, BLUE, BLUE]);
}

#[test]
fn sixteen_bits_stay() {
    let mut deep = Image::new(Size::new(40, 40).unwrap(), Depth::Sixteen);
    deep.words_mut().chunks_mut(2).for_each(|pixel| pixel.copy_from_slice(&[0x1234_4321, 0xffff_0101]));
    let primitives = "<feMorphology radius='2'/><feDropShadow/><feMorphology operator='dilate' radius='1'/>";
    let text = file(&format!("<filter id='f' color-interpolation-filters='sRGB'>{primitives}</filter>"));
    let filter = styled(&still("url(f.svg#f)"), &[("f.svg", &text)]);
    let image = render(Job { filter, bounds: Bounds::Box, ..Job::new(deep) });
    assert_eq!(image.words()[2 * (20 * 40 + 20)..][..2], [0x1234_4321, 0xffff_0101]);
}

#[test]
fn what_is_missing_is_named() {
    let failure = |filter: &str| Filter::compile(filter, &options()).unwrap_err().to_string();
    assert!(failure("url(in/f.svg#flod)").contains("did you mean `#flood`?"));
    assert!(failure("url(in/f.svg)").contains("as in `url(in/f.svg#flood)`"));
    assert!(failure("url(#flood)").contains("name its file too"));
    assert!(failure("url(g.svg#flood)").contains("cannot read `g.svg`"));
    assert!(failure("url(in/blue.png#a)").contains("`in/blue.png`"));
    assert!(warnings(job("url(in/f.svg#empty)"))[0].contains("shows nothing"));
}
