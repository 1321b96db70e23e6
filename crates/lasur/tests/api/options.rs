//! Parsing options.

use lasur::*;

use crate::support::*;

#[test]
fn keywords_parse_in_any_case_and_list_their_choices() {
    assert_eq!(("CONTAIN".parse(), "Avx2".parse(), "JPG".parse()), (Ok(Fit::Contain), Ok(Isa::Avx2), Ok(Format::JPEG)));
    let expected = "error: `stretch` is not a fit\n |\n = help: choose from cover, contain, fill";
    assert_eq!("stretch".parse::<Fit>().unwrap_err().to_string(), expected);
}

#[test]
fn malformed_options_are_wrong_calls() {
    let sizes =
        ["", "x", "0x5", "-1x5", "1.5x2", "1x2x3", "99999999999x1"].map(|text| text.parse::<Dimensions>().err());
    let ranges = ["3", "1...2", "-1..2", "1..=2"].map(|text| text.parse::<FrameRange>().err());
    let others = ["=1".parse::<Setting>().err(), "a".parse::<Setting>().err(), Time::from_seconds(f64::NAN).err()];
    for error in sizes.into_iter().chain(ranges).chain(others) {
        assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::Usage));
    }
}

#[test]
fn seconds_are_rounded_to_what_was_meant() {
    assert_eq!(Time::from_seconds(0.1 + 0.2), "300ms".parse());
}

#[test]
fn a_size_past_the_limit_is_refused() {
    let error = refusal(Job { size: ok("30000x".parse()), ..Job::new(flag()) });
    assert_eq!(message(&error), "a picture of 30000x30000 is past the limit of 512 megapixels");
}

#[test]
fn all_bounds_give_the_box() {
    for bounds in [Bounds::Auto, Bounds::Box, Bounds::Ink] {
        assert_eq!(render(Job { bounds, ..filtered(flag(), "opacity(1)") }), flag());
    }
}
