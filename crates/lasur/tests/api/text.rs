//! Text as a texture. All of it is in the built-in font, so that no test depends on the system's.

use lasur::*;

use crate::support::*;

const SHOW: &str = "uniform sampler2D title; uniform vec2 titleSize;
    void main() { gl_FragColor = texture(title, gl_FragCoord.xy / titleSize); }";

fn small(content: &str) -> Text {
    Text { font: ok("20px".parse()), ..Text::new(content) }
}

fn drawn_text(text: Text) -> Image {
    render(Job::new(ok(Picture::text(text))))
}

/// What a sampler gets for a value, in a box that is larger.
fn shown(value: impl Into<Value>) -> Job {
    shader_job(SHOW, "160x100").set("title", value)
}

/// The first and the last column that have ink in some rows.
fn ink(image: &Image, rows: std::ops::Range<u32>) -> [u32; 2] {
    let columns = (0..image.size().width()).filter(|&x| rows.clone().any(|y| image.pixel(x, y)[3] > 0));
    [columns.clone().min().unwrap(), columns.max().unwrap()]
}

#[test]
fn the_picture_is_tight_and_has_the_colour() {
    let image = drawn_text(Text { colour: ok("red".parse()), padding: Some(5.0), ..small("HH") });
    let ([width, height], [first, last]) = (image.size().sides(), ink(&image, 0..34));
    assert!((41..=42).contains(&width) && height == 34, "{width}x{height}");
    assert!((6..=8).contains(&first) && (6..=8).contains(&(width - 1 - last)), "{first} to {last}");
    assert!(row(&image, 17).contains(&RED) && row(&image, 0).iter().all(|&pixel| pixel == CLEAR));
    assert!(drawn_text(small("")).bytes().iter().all(|&byte| byte == 0));
    // Ink that leaves its line is kept.
    let tall = drawn_text(Text { font: ok("italic 40px/.2".parse()), padding: Some(1.0), ..small("Åj") });
    assert!([0, tall.size().height() - 1].iter().all(|&y| row(&tall, y).iter().all(|pixel| pixel[3] == 0)));
    assert!(tall.size().height() > 40);
}

#[test]
fn lines_are_aligned() {
    let lines = |align| {
        let image = drawn_text(Text { align, padding: Some(0.0), ..small("HHHHH\r\n\nH") });
        assert_eq!(image.size().height(), 72);
        (ink(&image, 0..24), ink(&image, 48..72))
    };
    let [left, centre, right] = [Align::Left, Align::Centre, Align::Right].map(lines);
    assert!(left.0[0] == left.1[0] && right.0[1] == right.1[1]);
    assert!((centre.0[0] + centre.0[1]).abs_diff(centre.1[0] + centre.1[1]) <= 1);
}

#[test]
fn every_way_to_give_it_agrees() {
    let written = r#"text("a \"b, // {}\nc\\n clamp", right, italic 700 20px/1.5 "dejavu sans", #f80, padding 3px)"#;
    let (font, colour) = (ok("italic bold 20px/30px".parse()), ok("#f80".parse()));
    let text = Text { font, colour, align: Align::Right, padding: Some(3.0), ..Text::new("a \"b, // {}\nc\\n clamp") };
    let expected = render(shown(text));
    assert!(row(&expected, 85).contains(&[255, 136, 0, 255]) && warnings(shown(written)).is_empty());
    assert!(render(shown(written)) == expected);
    assert!(render(shown(format!("{written} clamp"))) == expected);
    let wired = format!("#pragma map title={written} // remark\n{SHOW}");
    assert!(render(shader_job(&wired, "160x100")) == expected);

    let upright = SHOW
        .replace("gl_FragCoord.xy", "vec2(gl_FragCoord.x, 100. - gl_FragCoord.y)")
        .replace("titleSize)", "titleSize * vec2(1, -1) + vec2(0, 1))");
    let filter = ok(custom(&format!("custom(url(a.frag), title {written})"), &upright));
    let filtered = render(Job { filter, ..Job::new(drawn(160, 100, |_, _| CLEAR)) });
    row(&filtered, 85)
        .into_iter()
        .zip(row(&expected, 85))
        .for_each(|(own, other)| assert!(own[3].abs_diff(other[3]) <= 1));
}

#[test]
fn it_follows_the_scale_and_gives_a_shader_no_size() {
    let size =
        "uniform sampler2D title; void main() { gl_FragColor = vec4(vec2(textureSize(title, 0)) / 255., 0, 1); }";
    let job = shader_job(size, "2x2").set("title", small("Hi"));
    let [width, height, ..] = pixel(job.clone());
    assert_eq!(pixel(Job { scale: Scale::Factor(3.0), ..job }), [3 * width, 3 * height, 0, 255]);
    assert_eq!(prepare(Job::new(shader(SHOW)).set("title", small("Hi"))).size().sides(), [1280, 720]);

    let layered = Job::new(drawn(120, 90, |_, _| CLEAR)).layer(Layer::new(ok(Picture::text(small("Hi")))));
    let ends = [1.0, 3.0].map(|scale| ink(&render(Job { scale: Scale::Factor(scale), ..layered.clone() }), 0..90)[1]);
    assert!(ends[1].abs_diff(3 * ends[0] + 1) <= 2, "{ends:?}");
}

#[test]
fn whatever_it_holds_stays_text() {
    let width = |content: &str| {
        let text = Text { padding: Some(0.0), align: Align::Left, ..small(content) };
        assert_eq!(ok(Picture::text(text.clone())).warnings(), [], "{content}");
        drawn_text(text).size().width()
    };
    // Markup would be much narrower than its characters.
    for content in ["</text><rect/>", "&amp;&#65;", "]]><!-- \"' -->", "a      b", "\0\x07", "😀❤", "\tx"] {
        let apart: u32 = content.chars().map(|character| width(&format!("|{character}|")) - width("||")).sum();
        assert!(width(&format!("|{content}|")).abs_diff(apart + width("||")) <= 8, "{content}");
    }
    // A line that starts in Hebrew runs from the right, so its last mark is on the left.
    let [logical, visual] = ["אב!", "!\u{200e}אב"].map(|content| drawn_text(small(content)));
    assert!(logical.size() == visual.size() && ink(&logical, 20..23)[0] == ink(&visual, 20..23)[0]);
    assert!(width("سلام") < width("س\u{200c}ل\u{200c}ا\u{200c}م"));
}

#[test]
fn what_no_font_has_is_warned_of() {
    let warned = warnings(shown("text(\"a\u{10fffd}\", 20px No Such Font)"));
    assert!(
        warned.len() == 1 && warned[0].contains('\u{10fffd}') && warned[0].contains("`No Such Font`"),
        "{warned:?}"
    );
}

#[test]
fn what_one_font_lacks_comes_from_another() {
    // The slanted face has no Arabic, and no font has the last character.
    let text = Text { font: ok("italic 20px".parse()), ..Text::new("a سلام \u{10fffd}") };
    let warned = warnings(shown(text));
    assert!(warned.len() == 1 && warned[0].contains("without: `\u{10fffd}` (no font"), "{warned:?}");
}

#[test]
fn a_font_file_is_read_only_if_it_is_allowed() {
    let bold = lasur_page::bundled_fonts()[1];
    let expected = render(shown(Text { font: ok("bold 20px".parse()), ..small("Hi") }));
    assert!(render(shown(Text { font_file: Some(bold.into()), ..small("Hi") })) == expected);
    let job = shown("text('Hi', 20px url(brand.ttf))");
    let with = |bytes: &[u8]| Job { access: Access::default().with_file("brand.ttf", bytes), ..job.clone() };
    assert!(render(with(bold)) == expected && render(shown(small("Hi"))) != expected);
    assert!(message(&refusal(with(b"words"))).contains("font file is not TrueType"));
    assert!(message(&refusal(job)).contains("brand.ttf"));
}

#[test]
fn a_font_with_one_face_is_slanted_forwards_and_made_heavier() {
    let font_file = Some(lasur_page::bundled_fonts()[0].into());
    let [plain, slanted, bold] = ["60px", "italic 60px", "bold 60px"]
        .map(|font| drawn_text(Text { font: ok(font.parse()), font_file: font_file.clone(), ..Text::new("l") }));
    let width = |image| Some(ink(image, 40..41)).map(|[first, last]| last - first);
    assert!(ink(&slanted, 24..25)[0] > ink(&slanted, 60..61)[0] + 6 && width(&bold) > width(&plain));
}

#[test]
fn mistakes_and_limits_are_named() {
    for (value, words) in [
        ("text(Hello)", "starts with one string"),
        ("text('a', 20)", "needs a unit"),
        ("text('a',, red)", "is empty"),
        ("text('a', serif 20px)", "found `20px`"),
        ("text('a', 5000px)", "4096px"),
        ("text('a', 20px/1e30)", "512 megapixels"),
        (&format!("text('{}', 4000px)", "W".repeat(99)), "512 megapixels"),
        (&format!("text('{}')", "a".repeat(10_001)), "10000 characters"),
    ] {
        let error = refusal(shown(value));
        assert!(message(&error).contains(words), "{error}");
    }
    let wired = refusal(shader_job(&format!("\n#pragma map title=text('a', 20)\n{SHOW}"), "2x2")).to_string();
    assert!(wired.contains("test.frag:2") && wired.contains("write `20px`"), "{wired}");
    assert!(message(&refusal(shader_job(SHOW, "2x2").set("titleSize", small("a")))).contains("not a sampler"));
}

#[test]
fn a_page_may_use_it_and_the_libraries() {
    let markup = r#"<body style="margin: 0"><script type="x-shader/x-fragment" id="s">
        #include <lasur/colour>
        uniform sampler2D title; void main() { gl_FragColor = vec4(hexColour(0xff00) * texture(title, vec2(.5)).a, 1); }
        </script><div style='height: 9px; background: red; filter: custom(url(#s), title text("█\n█\n█", 20px))'>"#;
    let page = ok(Page::read("a.html", markup.as_bytes(), PageKind::Html, &Default::default()));
    assert_eq!(pixel(Job { size: ok("9x9".parse()), ..Job::new(page) }), GREEN);
}
