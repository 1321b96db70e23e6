//! What is added to Blitz's styles and layout.

use super::*;

fn drawing(markup: &str) -> Image {
    render(Job { size: ok("160x100".parse()), ..Job::new(page(markup)) })
}

#[track_caller]
fn assert_alike(markup: &str, plain: &str) {
    let (image, expected) = (drawing(markup), drawing(plain));
    assert!(count(&expected, |pixel| pixel != CLEAR) > 0, "{plain}");
    assert!(image.bytes() == expected.bytes(), "{markup}");
    assert_eq!(warnings(job(page(markup))), [""; 0]);
}

#[test]
fn media_features_are_those_of_a_plain_desktop() {
    for (query, holds) in [
        ("(prefers-reduced-motion:no-preference)", true),
        ("screen and (Prefers-Reduced-Motion: reduce)", false),
        ("(prefers-reduced-motion)", false),
        ("not (prefers-reduced-motion)", true),
        ("not all and (forced-colors: active)", true),
        ("(color) and (min-color: 4) and (hover: hover)", true),
        ("(max-color: 4), (monochrome)", false),
    ] {
        for sheet in [format!("<style>@media {query} {{"), format!("<style media='{query}'>")] {
            let markup = format!("{sheet} div {{ background: red }}</style><div>");
            assert_eq!(pixel(job(page(&markup))), if holds { RED } else { CLEAR }, "{sheet}");
        }
    }
}

#[test]
fn an_inset_may_be_empty_or_round() {
    let clipped = |shape| job(page(&format!("<div style='background: red; clip-path: {shape}'>")));
    for shape in ["inset(0 100% 0 0)", "inset(60%)", "circle(0)"] {
        assert_eq!((count(&render(clipped(shape)), |pixel| pixel != CLEAR), warnings(clipped(shape)).len()), (0, 0));
    }
    let image = render(clipped("inset(0 round 50%)"));
    assert_eq!((image.pixel(1, 1), image.pixel(10, 1)), (CLEAR, RED));
}

#[test]
fn of_collapsed_borders_the_strongest_is_drawn_once() {
    for (css, lines) in [
        ("td, th { border-bottom: 1px solid red }", [(RED, 0), (RED, 1), (RED, 1)]),
        ("td { border-top: 2px solid red }", [(RED, 0), (RED, 2), (RED, 0)]),
        ("tr { border-bottom: 2px solid red }", [(RED, 0), (RED, 2), (RED, 2)]),
        ("td, th { border: 1px solid } th { border-bottom: 4px solid red }", [(BLACK, 1), (RED, 4), (BLACK, 1)]),
        ("table { border: 2px solid blue } td { border: 1px solid red }", [(BLUE, 2), (RED, 1), (BLUE, 2)]),
        ("td, th { border: 1px solid red } table { border-style: hidden }", [(RED, 0), (RED, 1), (RED, 0)]),
    ] {
        let image = drawing(&format!(
            "<style>table {{ border-collapse: collapse }} td, th {{ padding: 0 }} div {{ background: lime }} {css}</style>
            <table><tr><th><div></div><th><div></div><tr><td><div></div><td><div></div></table>"
        ));
        let runs = [lines[0], (GREEN, 20), lines[1], (GREEN, 20), lines[2], (CLEAR, 1)];
        let expected = runs.map(|(colour, length)| vec![colour; length]).concat();
        assert_eq!(column(&image, 10)[..expected.len()], expected, "{css}");
    }
}

#[test]
fn a_cell_beside_one_that_spans_rows_shares_its_border() {
    let image = drawing(
        "<style>table { border-collapse: collapse } td { padding: 0; border: 1px solid red } div { background: lime }</style>
        <table><tr><td rowspan=2><div></div><td><div></div><tr><td><div></div></table>",
    );
    let reds = |line: Vec<[u8; 4]>| Vec::from_iter((0..line.len()).filter(|&index| line[index] == RED));
    assert_eq!([reds(row(&image, 30)), reds(column(&image, 30))], [[0, 21, 42]; 2]);
}

#[test]
fn a_tab_reaches_the_next_stop() {
    assert_alike("<pre>\ta\n<b>bc</b>\td", "<pre>        a\n<b>bc</b>      d");
    assert_alike("<pre style='tab-size: 2'>a\tb\tc", "<pre>a b c");
}

#[test]
fn a_quotation_has_its_marks() {
    assert_alike("<q>a <q>b</q></q>", "<style>x::before { content: '“' } x::after { content: '”' } y::before { content: '‘' } y::after { content: '’' }</style>
        <x>a <y>b</y></x>");
}

#[test]
fn old_markup_stands_for_styles() {
    assert_alike("<ol type=A><li>x", "<ol style='list-style: upper-alpha'><li>x");
    assert_alike("<ol type=a><li>x", "<ol style='list-style: lower-latin'><li>x");
    assert_alike(
        "<font color=ff0000 size=+2 face='No Such, monospace'>x",
        "<span style='color: red; font: x-large No Such, monospace'>x",
    );
    assert_alike("<body bgcolor=navy text=white>x", "<body style='background: navy; color: white'>x");
    assert_alike("<style>* { color: blue }</style><font color=red>x", "<span style='color: blue'>x");
    assert_alike(
        "<table border=2 cellpadding=5 cellspacing=0><td>x",
        "<table style='border: 2px outset gray; border-spacing: 0'><td style='border: 1px inset gray; padding: 5px'>x",
    );
}

#[test]
fn a_picture_shows_its_first_source_that_can_be_read() {
    let markup = format!(
        "{RESET}<picture><source type=image/jxl srcset=a.jxl><source srcset='a.png 1x'><img src=b.png style='display: block'>"
    );
    assert_eq!(pixel(job(read(markup.as_bytes(), access(&[]).with_file("a.png", png(flat(GREEN)))))), GREEN);
}

#[test]
fn an_inline_svg_may_overflow() {
    for (attribute, area) in [("", 100), ("style='overflow: visible'", 600), ("overflow=visible", 600)] {
        let image = drawing(&format!("<svg width=10 height=10 {attribute}><rect width=30 height=20 fill=red /></svg>"));
        assert_eq!(count(&image, |pixel| pixel == RED), area, "{attribute}");
    }
}

#[test]
fn an_inline_svg_has_the_pages_fonts() {
    let text = |style: &str| {
        let markup = format!(
            "<style>@font-face {{ font-family: Own; src: url(own.ttf) }}</style><svg><text y=20 style='{style}'>Hi</text></svg>"
        );
        render(job(read(markup.as_bytes(), access(&[]).with_file("own.ttf", lasur_page::bundled_fonts()[1]))))
    };
    assert!(text("font-family: Own").bytes() == text("font: bold 16px DejaVu Sans").bytes());
}

#[test]
fn what_is_not_honoured_is_named() {
    for (markup, note) in [
        (
            "<style>@keyframes a { to { display: none } } p { animation: a 1s }</style><p>",
            "`display: none` in `@keyframes`",
        ),
        ("<p style='font-variant: small-caps'>", "`font-variant: small-caps`"),
        ("<p style='color-scheme: dark'>", "`color-scheme: dark`"),
        ("<p style='content-visibility: hidden'>", "`content-visibility`"),
        ("<ol style='list-style: upper-roman'>", "`list-style: upper-roman`"),
        ("<ol type=I>", "Roman numerals in lists"),
        ("<input placeholder=Name>", "`placeholder`"),
        ("<table><caption>A</table>", "`<caption>`"),
        ("<picture><source media=print srcset=a.png><img>", "`<source media>`"),
    ] {
        assert_eq!(warnings(job(page(markup))), [format!("`page.html` is drawn without: {note}")]);
    }
}
