//! How a drawing is known, how it is saved, and what else it may read.

use super::*;

const SQUARE: &str = "<rect width='40' height='40' fill='red' id='größe'/>";

fn image(href: &str) -> String {
    file(&format!("<image href='{href}' width='40' height='40'/>"))
}

/// Gzip, with one block that is not compressed and a checksum.
fn gzip(text: &str) -> Vec<u8> {
    let step = |sum: u32, _| (sum >> 1) ^ (0xedb8_8320 * (sum & 1));
    let (checksum, length) =
        (!text.bytes().fold(!0, |sum, byte| (0..8).fold(sum ^ u32::from(byte), step)), text.len() as u16);
    let header =
        [&[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0, 1][..], &length.to_le_bytes(), &(!length).to_le_bytes()].concat();
    [&header[..], text.as_bytes(), &checksum.to_le_bytes(), &u32::from(length).to_le_bytes()].concat()
}

#[test]
fn it_is_known_by_its_extension_or_because_the_caller_says_so() {
    let (folder, plain) = (Folder::new(), LoadOptions::default());
    for (name, bytes) in
        [("a.SVG", file(SQUARE).into_bytes()), ("a.svgz", gzip(&file(SQUARE))), ("png.svg", png(flat(RED)))]
    {
        assert_eq!(pixel(Job::new(ok(Source::open(folder.write(name, bytes), &plain)))), RED);
    }
    let upload = folder.write("photo.jpg", file(SQUARE));
    assert!(message(&Source::open(&upload, &plain).unwrap_err()).contains("SVG"));
    assert_eq!(
        pixel(Job::new(ok(Source::open(upload, &LoadOptions { assume_page: Some(PageKind::Svg), ..plain })))),
        RED
    );
}

#[test]
fn it_is_read_as_people_save_it() {
    let text = |encoding: &str| {
        let body = format!("<defs>{SQUARE}</defs><use xmlns:x='http://www.w3.org/1999/xlink' x:href='&id;'/>");
        format!(
            "<?xml version='1.0' encoding='{encoding}'?>\r\n<!DOCTYPE svg [<!ENTITY id '#gr&#246;&#223;e'>]>{}",
            file(&body)
        )
    };
    let files = [
        format!("\u{feff}{}", text("UTF-8")).into_bytes(),
        format!("\n  {}", text("utf-8")).into_bytes(),
        text("ISO-8859-1").chars().map(|character| character as u8).collect(),
        format!("\u{feff}{}", text("UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    files.into_iter().for_each(|bytes| assert_eq!(pixel(Job::new(ok(read(bytes, Access::default())))), RED));
}

#[test]
fn broken_markup_is_an_error_with_its_place() {
    let error = read("\n<svg>\n  <g></svg>", Access::default()).unwrap_err();
    let location = error.diagnostics()[0].location.as_ref().unwrap();
    assert_eq!((location.file(), location.line(), location.column()), ("a.svg", 3, 6));
    for text in [&b""[..], b"<html/>", b"<svg width='0' height='0'/>", b"\x1f\x8b\x08broken"] {
        assert!(message(&read(text, Access::default()).unwrap_err()).contains("`a.svg`"));
    }
}

#[test]
fn images_come_only_from_allowed_folders() {
    let folder = Folder::new();
    folder.write("site/my red.png", png(flat(RED)));
    let outside = folder.write("green.png", png(flat(GREEN))).display().to_string();
    let options = LoadOptions { access: ok(Access::default().with_root(folder.path("site"))), ..Default::default() };
    let job = |text: String| Job::new(ok(Source::open(folder.write("site/a.svg", text), &options)));
    assert_eq!(pixel(job(image("my%20red.png?v=2"))), RED);
    for href in ["../green.png", &outside, &format!("file://{outside}"), "missing.png"] {
        let filter =
            format!("<filter id='f'><feImage href='{href}'/></filter><rect width='9' height='9' filter='url(#f)'/>");
        for text in [image(href), file(&filter)] {
            assert_eq!(pixel(job(text.clone())), CLEAR);
            assert!(warnings(job(text))[0].contains(".png` ("));
        }
    }
}

#[test]
fn a_drawing_in_an_image_has_its_filters_and_reads_nothing() {
    let inner = file("<rect width='40' height='40' filter='invert(1)'/><image href='red.png' width='40' height='40'/>");
    let access = access(&[("inner.svg", &inner), ("a.svg", &image("a.svg"))]).with_file("red.png", png(flat(RED)));
    let job = |href| Job::new(ok(read(image(href), access.clone())));
    assert_eq!([pixel(job("inner.svg")), pixel(job("a.svg"))], [WHITE, CLEAR]);
    assert!(warnings(job("inner.svg"))[0].contains("`red.png`"));
}

#[test]
fn an_element_may_use_another_files_filter() {
    let filters = file("<filter id='blue' x='0' y='0' width='.5' height='1'><feFlood flood-color='blue'/></filter>");
    let text = file("<rect x='10' y='10' width='20' height='20' filter='url(f.svg#blue)'/>");
    let image = render(Job::new(ok(read(text, access(&[("f.svg", &filters)])))));
    assert_eq!((image.pixel(10, 10), painted(&image)), (BLUE, [10, 10, 20, 30]));
}

#[test]
fn it_can_be_a_texture_and_a_background() {
    let text = "uniform sampler2D logo; void main() { gl_FragColor = texture2D(logo, vec2(.5)); }";
    let logo = file(&format!("{SQUARE}<script/>"));
    let job = Job { access: access(&[("logo.svg", &logo)]), ..shader_job(text, "2x2") }.set("logo", "logo.svg");
    assert_eq!((pixel(job.clone()), warnings(job).len()), (RED, 1));

    let behind = ok(Picture::open(Folder::new().write("a.svg", file("<rect width='20' height='40' fill='red'/>"))));
    let image =
        render(Job { background: Some(Background::Picture(behind)), ..Job::new(drawn(400, 400, |_, _| CLEAR)) });
    assert_eq!(painted(&image), [0, 0, 200, 400]);
}

#[test]
fn nothing_is_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let job = Job::new(ok(read(image(&format!("http://{}/a.png", server.local_addr().unwrap())), Access::local())));
    assert!(warnings(job.clone())[0].contains("the network is never used"));
    assert_eq!(pixel(job), CLEAR);
    assert!(server.accept().is_err());
}
