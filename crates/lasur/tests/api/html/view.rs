//! The viewport, the scale, and one element on its own.

use super::*;

#[test]
fn a_page_with_no_background_is_transparent() {
    let image = render(job(page("<div style='background: red'></div>")));
    assert_eq!((count(&image, |pixel| pixel == RED), count(&image, |pixel| pixel == CLEAR)), (400, 2000));
    assert_eq!(count(&render(job(page("<body style='background: blue'>"))), |pixel| pixel == BLUE), 2400);
    assert_eq!(count(&render(job(read(b"", Access::default()))), |pixel| pixel == CLEAR), 2400);
}

#[test]
fn the_size_is_the_viewport_and_the_scale_multiplies_it() {
    let markup = "<style>@media (width: 60px) { div { width: 50vw; background: red } }</style><div></div>";
    let image = render(Job { scale: Scale::Factor(3.0), ..job(page(markup)) });
    assert_eq!((image.size().sides(), count(&image, |pixel| pixel == RED)), ([180, 120], 90 * 60));
}

#[test]
fn boxes_leave_no_seam_at_a_fractional_scale() {
    let markup = "<div style='height: 7px; background: red'></div>".repeat(6);
    let image = render(Job { scale: Scale::Factor(1.3), ..job(page(&markup)) });
    assert!(column(&image, 3).iter().all(|&pixel| pixel == RED));
}

#[test]
fn text_is_as_sharp_at_any_scale() {
    let soft_share = |scale| {
        let image = render(Job { scale: Scale::Factor(scale), ..job(page("<span style='font: 30px DejaVu Sans'>So")) });
        count(&image, |pixel| (1..255).contains(&pixel[3])) as f64 / count(&image, |pixel| pixel[3] > 0) as f64
    };
    assert!(soft_share(8.0) < soft_share(1.0) / 4.0);
}

#[test]
fn text_in_a_font_that_is_not_there_is_still_drawn() {
    let image = render(job(page("<span style='font: 30px \"No Such Font\"'>So")));
    assert!(count(&image, |pixel| pixel == BLACK) > 60);
}

#[test]
fn a_selected_element_is_rendered_alone_wherever_it_lies() {
    let markup = "<body style='background: blue'><div style='margin: 900px; overflow: hidden; opacity: .5'>
        <p style='width: 30px; height: 10px; padding: 1px; border-radius: 6px; background: red; filter: invert(1)'>";
    let image = render(Job { scale: Scale::Factor(2.0), ..job(page(markup).select("div > p")) });
    assert_eq!((image.size().sides(), image.pixel(0, 0), image.pixel(55, 12)), ([64, 24], CLEAR, [0, 255, 255, 255]));
}

#[test]
fn a_selector_must_find_something() {
    let refused = |page| message(&refusal(job(page))).to_owned();
    assert_eq!(refused(page("<div>").hover("#gone")), "`page.html`: no element matches `#gone`");
    assert_eq!(refused(page("<div>").select("p")), "`page.html`: no element matches `p`");
    assert_eq!(refused(page("<div>").select("a[")), "`page.html`: `a[` is not a selector");
    assert_eq!(refused(page("<div hidden>").select("div")), "`page.html`: the selected element is not displayed");
}

#[test]
fn a_page_without_a_doctype_has_its_quirks() {
    let image = render(job(read(
        b"<body style='margin: 0'><p style='width: 5; height: 4; background-color: f00'>",
        Access::default(),
    )));
    assert_eq!((image.pixel(0, 0), count(&image, |pixel| pixel == RED)), (RED, 20));
}

#[test]
fn a_floor_that_runs_to_the_horizon_fades_to_its_mean_colour() {
    let markup =
        "<div style='width: 60px; height: 900px; transform: perspective(60px) rotateX(-75deg); transform-origin: top;
        background: repeating-linear-gradient(#000 0 2px, #fff 0 4px); position: absolute; top: 20px'>";
    let image = render(job(page(markup)));
    let far: Vec<_> = column(&image, 30)[28..33].to_vec();
    assert!(far.iter().all(|pixel| pixel[3] == 255 && pixel[0].abs_diff(128) < 16), "{far:?}");
}

#[test]
fn a_table_with_collapsed_borders_has_only_lines() {
    let markup = "<table style='border-collapse: collapse'><tr style='background: blue'><td style='border: 1px solid; padding: 9px'>";
    let image = render(job(page(markup)));
    assert_eq!((image.pixel(0, 9), image.pixel(9, 9)), (BLACK, BLUE));
}

#[test]
fn a_character_that_no_font_has_is_named_in_the_warning() {
    assert_eq!(warnings(job(page("a\u{10fffd}"))), ["`page.html` is drawn without: the characters that no font has"]);
}

#[test]
fn a_selected_element_is_held_wherever_it_moves() {
    for (from, to, sides, area) in [
        ("transform: translateY(40px)", "transform: none", [20, 60], 400),
        ("transform: scale(0)", "transform: scale(1)", [20, 20], 400),
        ("width: 0", "width: 50px", [50, 20], 1000),
    ] {
        let markup = format!(
            "<style>@keyframes a {{ to {{ {to} }} }} div {{ {from}; background: red; animation: a 1s forwards }}</style><div>"
        );
        let image = render(at("2s", job(page(&markup).select("div"))));
        assert_eq!((image.size().sides(), count(&image, |pixel| pixel == RED)), (sides, area), "{from}");
    }
    let markup = "<style>div { background: red; transition: 1s } div:hover { scale: 2 }</style><div>";
    assert_eq!(render(at("0s", job(page(markup).select("div").hover("div")))).size().sides(), [40, 40]);
}
