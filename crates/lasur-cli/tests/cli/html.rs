//! The options that are for an HTML page.

use crate::Place;

const PAGE: &str =
    "<!doctype html><style>div { width: 2px; height: 1px; background: #f00; transition: 1s linear }</style><div>";

#[test]
fn a_page_is_hovered_selected_and_given_a_further_sheet() {
    let place = Place::new();
    place.write("page.HTML", PAGE);
    place.write("site/a.css", "body > div:hover { filter: invert(1) }");
    let run = |more| {
        place
            .run(&format!(
                "render page.HTML --css site/a.css --hover 'body > div' --select div {more} --format rgba -o -"
            ))
            .data()
    };
    assert_eq!(run(""), [0, 255, 255, 255].repeat(2));
    assert_eq!(run("--duration 1s --fps 2"), [[255, 0, 0, 255].repeat(2), [128, 128, 128, 255].repeat(2)].concat());
}

#[test]
fn a_selector_is_needed_and_is_only_for_a_page() {
    let place = Place::new();
    place.write("page.html", PAGE);
    let status = |line| place.run(&format!("render {line} -o out.png")).status;
    assert_eq!(["page.html --hover", "red.png --select div", "page.html --select p"].map(status), [2, 2, 1]);
}
