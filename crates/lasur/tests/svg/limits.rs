//! Bombs are refused, and cycles and huge numbers cost little.

use super::*;

const SQUARE: &str = "<rect width='40' height='40' fill='red'";

#[track_caller]
fn refused(text: &str) -> String {
    message(&read(text, Access::default()).unwrap_err()).into()
}

/// Elements from `#0` on, in each of which `NEXT` names the one after.
fn chain(count: usize, element: &str) -> String {
    (0..count)
        .map(|index| element.replace("ID", &index.to_string()).replace("NEXT", &(index + 1).to_string()))
        .collect()
}

#[test]
fn entity_bombs_are_refused() {
    let nested = chain(12, &format!("<!ENTITY eID '{}'>", "&eNEXT;".repeat(10))) + "<!ENTITY e12 'x'>";
    let long = format!("<!ENTITY e0 '{}'>", "x".repeat(100_000));
    for (entities, uses) in [(nested, 1), (long, 10_000)] {
        let text = format!("<!DOCTYPE svg [{entities}]>{}", file(&format!("<text>{}</text>", "&e0;".repeat(uses))));
        assert!(refused(&text).contains("entities expand past the limit"));
    }
}

#[test]
fn reference_bombs_are_refused() {
    let bombs = [
        format!("<g id='aID'>{}</g>", "<use href='#aNEXT'/>".repeat(10)),
        format!("<mask id='aID'>{}</mask>", format!("{SQUARE} mask='url(#aNEXT)'/>").repeat(10)),
        format!("<pattern id='aID'><g fill='url(#aNEXT)'>{}</g></pattern>", "<circle r='1'/>".repeat(10)),
        format!(
            "<style>.cID {{ marker: url(#aNEXT) }}</style><marker id='aID'><path class='cID' d='M0 0{}'/></marker>",
            "l1 1".repeat(10)
        ),
        format!("<filter id='fID'>{}</filter><g id='aID' filter='url(#fID)'/>", "<feImage href='#aNEXT'/>".repeat(10)),
    ];
    for bomb in bombs {
        assert!(refused(&file(&chain(12, &bomb))).contains("expand past the limit"), "{bomb}");
    }
}

#[test]
fn nesting_works_up_to_its_limit() {
    let nested = |depth: usize, start: &str| format!("{}{SQUARE}/>{}", start.repeat(depth), "</g>".repeat(depth));
    let masked = |depth: usize| {
        let masks =
            chain(depth, "<mask id='mID'><rect width='40' height='40' fill='white' mask='url(#mNEXT)'/></mask>");
        format!(
            "{masks}<mask id='m{depth}'><rect width='40' height='40' fill='white'/></mask>{SQUARE} mask='url(#m0)'/>"
        )
    };
    for body in [nested(250, "<g filter='sepia(0)' opacity='.9999'>"), masked(120)] {
        assert_eq!(ok(prepare(drawing(&body)).image()).pixel(20, 20), RED);
    }
    for body in [nested(100_000, "<g>"), masked(10_000)] {
        assert!(refused(&file(&body)).contains("256 deep"));
    }
}

#[test]
fn cycles_are_cut_with_a_warning() {
    let cycles = [
        format!("<g id='a'>{SQUARE}/><use href='#b'/></g><g id='b'><use href='#c'/></g><g id='c'><use href='#a'/></g>"),
        format!(
            "<mask id='m' mask='url(#m)'><rect width='40' height='40' fill='white'/></mask>{SQUARE} mask='url(#m)'/>"
        ),
        format!("<clipPath id='c'>{SQUARE} clip-path='url(#c)'/></clipPath>{SQUARE} clip-path='url(#c)'/>"),
        format!("<filter id='f' x='0' y='0'><feImage href='#a'/></filter>{SQUARE} id='a' filter='url(#f)'/>"),
    ];
    for body in cycles {
        assert_eq!(pixel(drawing(&body)), RED, "{body}");
        assert!(warnings(drawing(&body))[0].contains("within itself"));
    }
}

#[test]
fn huge_regions_and_numbers_give_a_picture() {
    let primitives = [
        "<feFlood flood-color='red'/><feMorphology radius='3'/>",
        "<feOffset dx='1e30'/><feComposite in='SourceGraphic'/>",
        "<feGaussianBlur in='SourceAlpha' stdDeviation='1e30 0'/><feComposite in='SourceGraphic'/>",
        "<feMorphology operator='dilate' radius='1e9'/>",
        "<feTurbulence baseFrequency='1e30' numOctaves='1000000' seed='-1e30'/><feComposite in='SourceGraphic'/>",
        "<feDisplacementMap scale='1e30'/><feComposite in='SourceGraphic'/>",
        "<feTile/>",
        "<feFlood flood-color='red'/><feTile/>",
        "<feTurbulence/><feConvolveMatrix edgeMode='wrap' order='1' kernelMatrix='1'/><feComposite in='SourceGraphic'/>",
        "<feConvolveMatrix order='2000000000' kernelMatrix='1'/><feComposite in='SourceGraphic'/>",
    ];
    for primitives in primitives {
        let filter = format!("<filter id='f' x='-1e7' y='-1e7' width='2e7' height='2e7'>{primitives}</filter>");
        assert_eq!(
            ok(prepare(drawing(&format!("{filter}{SQUARE} filter='url(#f)'/>"))).image()).pixel(9, 9),
            RED,
            "{primitives}"
        );
    }
}

#[test]
fn a_long_filter_does_not_grow_with_its_paths() {
    let doubling = "<feOffset result='a'/><feOffset in='a' dx='1'/><feComposite in2='a'/>".repeat(100);
    let body = format!(
        "<filter id='f' width='99'>{doubling}</filter><rect width='1' height='9' fill='red' filter='url(#f)'/>"
    );
    assert_eq!(painted(&ok(prepare(drawing(&body)).image())), [0, 0, 40, 9]);
}

#[test]
fn a_drawing_with_any_number_changed_never_panics() {
    let body = include_str!("../../../../examples/chisel.svg")
        .replace("LASUR", "L")
        .replace("font-size=\"190\"", "font-size='190'");
    let numbers = Vec::from_iter(
        body.match_indices("=\"")
            .map(|(at, _)| at + 2)
            .filter(|&at| body[at..].starts_with(['.', '-', '1', '2', '3', '4', '9'])),
    );
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..60 {
        let (start, value) =
            (numbers[random.usize(..numbers.len())], ["0", "-1", "1e38", "-1e38", "1e-38", "1e9"][random.usize(..6)]);
        let text = [&body[..start], value, &body[start + body[start..].find('"').unwrap()..]].concat();
        let outcome = read(&text, Access::default())
            .and_then(|page| RENDERERS[0].prepare(sized("48x16", Job::new(page)))?.image());
        assert!(!outcome.is_err_and(|error| message(&error).contains("a library failed")), "{text}");
    }
}
