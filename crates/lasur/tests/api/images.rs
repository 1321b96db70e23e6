//! Images and the colour functions.

use lasur::*;

use crate::support::*;

#[test]
fn hue_rotation_uses_the_css_matrix() {
    assert_near(pixel(filtered(flat(RED), "hue-rotate(180deg)")), [0, 109, 109, 255], 1);
}

#[test]
fn adjustments_compose_in_their_order() {
    let grey = || flat([80, 80, 80, 255]);
    assert!(matches!(pixel(filtered(grey(), "brightness(1.5) contrast(2)"))[0], 112 | 113));
    assert_near(pixel(filtered(grey(), "contrast(2) brightness(1.5)")), [49, 49, 49, 255], 1);
}

#[test]
fn a_huge_percentage_is_clamped_before_the_next_function() {
    assert_near(pixel(filtered(flat([130, 128, 126, 255]), "saturate(3000%)")), [180, 120, 60, 255], 1);
    assert_near(pixel(filtered(flat([140, 128, 120, 255]), "saturate(3000%) brightness(50%)")), [128, 35, 0, 255], 1);
}

#[test]
fn a_photo_is_turned_upright_as_input_and_as_texture() {
    let as_input = decoded(&encoded(filtered(fixture("orientation-6.jpg"), "opacity(1)"), Format::JPEG));
    let copy = shader("void main() { gl_FragColor = texture2D(uTexture, vUV); }");
    let as_texture = render(Job::new(copy).set("uTexture", fixture("orientation-6.jpg")));
    for image in [as_input, as_texture] {
        assert_eq!(image.size().sides(), [20, 40]);
        assert_near(image.pixel(10, 4), RED, 6);
        assert_near(image.pixel(10, 36), BLUE, 6);
    }
}

#[test]
fn adobe_cmyk_is_not_inverted() {
    let image = render(Job::new(fixture("adobe-cmyk.jpg")));
    assert_near(image.pixel(4, 10), WHITE, 2);
    assert_near(image.pixel(36, 10), RED, 2);
}

#[test]
fn no_filter_changes_no_byte() {
    let image = drawn(256, 255, |x, y| [x as u8, 255 - x as u8, (x * y) as u8, y as u8 + 1]);
    assert_eq!(render(filtered(image.clone(), "none")), image);
}

#[test]
fn a_side_that_is_left_out_keeps_the_shape() {
    for (size, expected) in [("20x", [20, 10]), ("x5", [10, 5]), ("1", [1, 1]), ("7X9", [7, 9])] {
        let job = Job { size: ok(size.parse()), ..Job::new(fixture("rgb.jpg")) };
        assert_eq!(render(job).size().sides(), expected);
    }
}

#[test]
fn resizing_comes_before_the_filter() {
    let filter = ok(custom("custom(url(a.frag))", "void main() { gl_FragColor = vec4(u_textureSize / 255., 0, 1); }"));
    assert_eq!(pixel(Job { filter, size: ok("5x7".parse()), ..Job::new(flat(RED)) }), [5, 7, 0, 255]);
}

#[test]
fn fit_is_as_object_fit() {
    let fitted = |fit| render(Job { size: ok("4x2".parse()), fit, ..Job::new(drawn(2, 2, |_, _| RED)) });
    assert_eq!(row(&fitted(Fit::Contain), 0), [CLEAR, RED, RED, CLEAR]);
    assert_eq!(row(&fitted(Fit::Fill), 0), [RED; 4]);
    let cropped = render(Job { size: ok("1x1".parse()), ..Job::new(strip(&[RED, GREEN, BLUE])) });
    assert_eq!(cropped.pixel(0, 0), GREEN);
}

#[test]
fn sixteen_bits_are_kept_where_the_format_has_them() {
    let mut deep = Image::new(Size::new(1, 1).unwrap(), Depth::Sixteen);
    let bytes = |channels: [u16; 4]| channels.map(u16::to_le_bytes).concat();
    deep.bytes_mut().copy_from_slice(&bytes([0x1234, 1, 0xfedc, 0xffff]));
    let job = filtered(deep, "invert(1)");
    for format in [Format::PNG, Format::TIFF] {
        assert_eq!(decoded(&encoded(job.clone(), format)).bytes(), bytes([0xedcb, 0xfffe, 0x0123, 0xffff]));
    }
    assert_eq!(encoded(job, Format::RGBA), [237, 255, 1, 255]);
}

#[test]
fn a_broken_image_is_named() {
    let file = png(drawn(64, 64, |x, y| [(x * y) as u8, (x * x) as u8, (y * y) as u8, 255]));
    let picture = Picture::read("cut.png", &file[..file.len() / 2]);
    let error = picture.and_then(|picture| RENDERERS[0].prepare(Job::new(picture))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert_eq!(message(&error), "`cut.png`: cannot read this PNG: the file is cut short");
}

#[test]
fn an_image_is_known_by_content_and_a_shader_by_name() {
    let folder = Folder::new();
    let text = "void main() { gl_FragColor = vec4(1); }";
    let open = |name, contents: &[u8], assume_shader| {
        Source::open(folder.write(name, contents), &LoadOptions { assume_shader, ..Default::default() })
    };
    assert!(matches!(open("a.frag", &png(flag()), true), Ok(Source::Picture(_))));
    assert!(matches!(open("b.FSH", text.as_bytes(), false), Ok(Source::Shader(_))));
    assert!(matches!(open("c.txt", text.as_bytes(), true), Ok(Source::Shader(_))));
    assert_eq!(open("photo.jpg", text.as_bytes(), false).unwrap_err().kind(), ErrorKind::Input);
    assert!(Source::read("upload.frag", text.as_bytes(), &LoadOptions::default()).is_err());
}

#[test]
fn an_endless_file_is_refused() {
    let read = |assume_shader| {
        Source::read("spaces", std::io::repeat(b' '), &LoadOptions { assume_shader, ..Default::default() }).unwrap_err()
    };
    assert!(message(&read(false)).contains("not an image"));
    assert_eq!(message(&read(true)), "cannot read `spaces`: it is past the limit of 2 MB of shader source");
}
