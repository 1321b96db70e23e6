//! Colours come out in sRGB. The expected values are worked out from each space's definition.

use jpeg_encoder::ColorType;
use lasur_graph::{Depth, Image};
use lasur_media::{decode, probe};
use moxcms::ColorProfile;
use tiff::tags::Tag;

use crate::make::{self, Metadata, Tiff, png_chunk};
use crate::{RED, WHITE, assert_near, fixture, noise, size};

const TAN: [u8; 4] = [200, 100, 50, 255];
const TAN_FROM_P3: [u8; 4] = [215, 93, 31, 255];
const TAN_FROM_ADOBE: [u8; 4] = [227, 100, 42, 255];
const TAN_FROM_LINEAR: [u8; 4] = [229, 168, 122, 255];

fn flat(colour: [u8; 4]) -> Image {
    Image::from_fn(size(1, 1), |_, _| colour)
}

fn first_pixel(file: &[u8]) -> [u8; 4] {
    decode(file).unwrap().pixel(0, 0)
}

fn gamma(value: u32) -> Vec<u8> {
    png_chunk(b"gAMA", &value.to_be_bytes())
}

fn cicp(primaries: u8, transfer: u8) -> Vec<u8> {
    png_chunk(b"cICP", &[primaries, transfer, 0, 1])
}

#[test]
fn rgb_profiles_apply_in_every_format() {
    for (profile, expected) in
        [(ColorProfile::new_display_p3(), TAN_FROM_P3), (ColorProfile::new_adobe_rgb(), TAN_FROM_ADOBE)]
    {
        let profile = profile.encode().unwrap();
        let (icc, metadata) = (Some(&*profile), Metadata { icc: Some(&profile), exif: None });
        let deep = TAN.map(|level| [level; 2]);
        let tiff = Tiff { size: [1, 1], photometric: 2, icc, ..Tiff::default() };
        for file in [
            make::jpeg(&TAN, [1, 1], ColorType::Rgba, metadata),
            make::png(&flat(TAN), &[&make::png_profile(&profile)]),
            make::webp(&flat(TAN), metadata),
            make::bmp([1, 1], &[50, 100, 200, 0], icc),
            Tiff { bits: &[8; 4], planes: &[&TAN], ..tiff }.file(),
            Tiff { bits: &[16; 4], planes: &[deep.as_flattened()], ..tiff }.file(),
        ] {
            assert_near(first_pixel(&file), expected, 2);
            assert_ne!(probe(&file).unwrap().colour_space, "sRGB");
        }
    }
}

#[test]
fn a_grey_profile_applies() {
    let icc = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let file = make::jpeg(&[100], [1, 1], ColorType::Luma, Metadata { icc: Some(&icc), exif: None });
    assert_near(first_pixel(&file), [168, 168, 168, 255], 1);
}

#[test]
fn srgb_by_any_name_changes_nothing() {
    let image = noise(size(32, 32), Depth::Sixteen, false);
    let profile = make::png_profile(&ColorProfile::new_srgb().encode().unwrap());
    for chunk in [profile, cicp(1, 13), png_chunk(b"sRGB", &[0]), gamma(45_455), gamma(45_000)] {
        assert_eq!(decode(&make::png(&image, &[&chunk])).unwrap(), image);
    }
}

#[test]
fn conversion_keeps_sixteen_bits_and_alpha() {
    let image = noise(size(64, 64), Depth::Sixteen, false);
    let converted = decode(&make::png(&image, &[&gamma(100_000)])).unwrap();
    let [before, after] = [&image, &converted].map(|image| bytemuck::cast_slice::<_, u16>(image.words()));
    for (index, (&before, &after)) in before.iter().zip(after).enumerate() {
        let light = f64::from(before) / 65535.0;
        let encoded = if light < 0.0031308 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        let expected = if index % 4 == 3 { light } else { encoded };
        assert!((f64::from(after) - expected * 65535.0).abs() < 2.0, "{before} became {after}");
    }
}

#[test]
fn png_chunks_rank_as_in_a_browser() {
    let adobe = make::png_profile(&ColorProfile::new_adobe_rgb().encode().unwrap());
    let points = [31_270_u32, 32_900, 64_000, 33_000, 21_000, 71_000, 15_000, 6_000].map(u32::to_be_bytes);
    let (primaries, srgb, linear) =
        (png_chunk(b"cHRM", points.as_flattened()), png_chunk(b"sRGB", &[0]), gamma(100_000));
    let shown = |chunks: &[&[u8]]| first_pixel(&make::png(&flat(TAN), chunks));
    assert_near(shown(&[&linear, &srgb, &adobe, &cicp(12, 13)]), TAN_FROM_P3, 1);
    assert_near(shown(&[&linear, &srgb, &adobe, &cicp(2, 2)]), TAN_FROM_ADOBE, 1);
    assert_eq!(shown(&[&linear, &srgb]), TAN);
    assert_near(shown(&[&linear]), TAN_FROM_LINEAR, 1);
    assert_near(shown(&[&linear, &make::png_profile(&[1; 200])]), TAN_FROM_LINEAR, 1);
    assert_near(shown(&[&gamma(45_455), &primaries]), TAN_FROM_ADOBE, 1);
    assert_eq!(shown(&[&primaries]), TAN);
    assert_eq!(shown(&[&gamma(0)]), TAN);
}

#[test]
fn hdr_keeps_black_white_and_the_levels_between() {
    // The signals of black, 18% grey, paper white and 1,000 nits.
    for (transfer, signals) in [(16, [0, 97, 148, 192]), (18, [0, 97, 191, 255])] {
        for (signal, level) in signals.into_iter().zip([0, 95, 190, 255]) {
            let file = make::png(&flat([signal, signal, signal, 255]), &[&cicp(9, transfer)]);
            assert_near(first_pixel(&file), [level, level, level, 255], 5);
        }
    }
}

#[test]
fn an_unusable_profile_is_reported_and_passed_over() {
    let grey = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    for (icc, why) in [(&[1; 200][..], "is damaged"), (&grey, "does not suit the picture's channels")] {
        let file = make::webp(&flat(TAN), Metadata { icc: Some(icc), exif: None });
        assert_eq!(first_pixel(&file), TAN);
        let warning = format!("the colour profile {why}, so the colours are taken as sRGB");
        assert_eq!(probe(&file).unwrap().warnings, [warning]);
    }
}

#[test]
fn cmyk_is_not_inverted() {
    let inks = Image::from_fn(size(40, 20), |x, _| if x < 20 { [0; 4] } else { [0, 255, 255, 0] });
    let files = |icc| {
        let jpeg = |channels| make::jpeg(inks.bytes(), [40, 20], channels, Metadata { icc, exif: None });
        let tiff = Tiff { size: [40, 20], photometric: 5, bits: &[8; 4], planes: &[inks.bytes()], icc, tags: &[] };
        vec![jpeg(ColorType::Cmyk), jpeg(ColorType::CmykAsYcck), tiff.file()]
    };
    let (plain, profile) = ([files(None), vec![fixture("adobe-cmyk.jpg")]].concat(), make::neutral_ink_profile());
    // Two neutral inks leave L* = 50.
    for (files, inked) in [(plain, RED), (files(Some(&profile)), [119, 119, 119, 255])] {
        for file in files {
            let image = decode(&file).unwrap();
            assert_near(image.pixel(5, 10), WHITE, 2);
            assert_near(image.pixel(35, 10), inked, 2);
            assert!(!probe(&file).unwrap().has_alpha);
        }
    }
}

#[test]
fn cmyk_keeps_its_alpha() {
    let tags: &[(Tag, &[u16])] = &[(Tag::ExtraSamples, &[2])];
    let tiff = Tiff { size: [1, 1], photometric: 5, bits: &[8; 5], planes: &[&[0, 255, 255, 55, 77]], tags, icc: None };
    assert_eq!(first_pixel(&tiff.file()), [200, 0, 0, 77]);
}
