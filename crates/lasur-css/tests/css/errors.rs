use std::fmt::Debug;

use lasur_css::{
    parse_blend, parse_colour, parse_easing, parse_element, parse_filter, parse_rate, parse_texture, parse_time,
    parse_value,
};

use crate::{Parse, refused};

/// Each case is a text, the part that the caret marks, and the message of its only error.
fn check<T: Debug>(parse: Parse<T>, cases: &[(&str, &str, &str)]) {
    for &(text, marked, message) in cases {
        let errors = refused(parse, text);
        let found: Vec<_> = errors.0.iter().map(|e| (e.location.as_ref().unwrap().text(), &*e.message)).collect();
        assert_eq!(found, [(marked, message)], "{text}");
        assert!(errors.to_string().contains('^'), "{errors}");
    }
}

#[test]
fn several_mistakes_are_shown_at_once() {
    let expected = "\
error: `greyscale()` is not a filter function
 --> --filter:1:1
  |
1 | greyscale(1), hue-rotate(90)
  | ^^^^^^^^^^^^
  |
  = help: did you mean `grayscale`?

error: filter functions are separated by spaces
 --> --filter:1:13
  |
1 | greyscale(1), hue-rotate(90)
  |             ^
  |
  = help: remove the comma

error: an angle needs a unit
 --> --filter:1:26
  |
1 | greyscale(1), hue-rotate(90)
  |                          ^^
  |
  = help: write `90deg`";
    assert_eq!(refused(parse_filter, "greyscale(1), hue-rotate(90)").to_string(), expected);
}

#[test]
fn what_is_not_supported_says_so() {
    let errors = refused(parse_filter, "sepia(var(--a))").0;
    let marked: Vec<_> = errors.iter().map(|error| error.location.as_ref().unwrap().text()).collect();
    assert_eq!(marked, ["var(--a)"]);
    assert!(errors.iter().all(|error| error.message.contains("not supported") && error.hint.is_some()));
}

#[test]
fn easings_blends_and_elements() {
    let cases = [
        ("ease-inout", "ease-inout", "expected an easing function, found `ease-inout`"),
        ("cubic-bezier(2, 0, 1, 1)", "2", "the x of a control point is from 0 to 1"),
        ("steps(0)", "0", "expected a whole number of steps from 1 up, found `0`"),
        ("steps(1, jump-none)", "1", "`jump-none` needs at least 2 steps"),
        ("linear(0)", "linear(0)", "`linear()` needs at least 2 stops"),
    ];
    check(parse_easing, &cases);
    check(parse_blend, &[("screen xor hue", "hue", "this is one keyword too many")]);
    check(parse_element, &[("div img", "div", "expected `img`, an id or a class, found `div`")]);
}

#[test]
fn filters() {
    let cases = [
        ("", "", "the filter is empty"),
        ("filter: ;", "filter", "the filter is empty"),
        ("color: red", "color", "expected the property `filter`, found `color`"),
        ("sepia(); invert()", "invert()", "the filter goes on after `;`"),
        ("none sepia()", "none", "`none` cannot be part of a list"),
        ("sepia (1)", "sepia", "`sepia` needs parentheses"),
        ("sepia(1))", ")", "expected a filter function, found `)`"),
        ("sepia(-1%)", "-1%", "the amount cannot be negative"),
        ("sepia(1 2)", "2", "unexpected `2` after the amount"),
        ("sepia(1px)", "1px", "expected a number or a percentage, found a length"),
        ("hue-rotate(1dge)", "1dge", "the unit of `1dge` is not supported"),
        ("hue-rotate(calc(0))", "calc(0)", "expected an angle, found a number"),
        ("sepia(calc(1 + 5%))", "+", "cannot combine a number with a percentage"),
        ("sepia(calc(1 -2))", "-2", "expected an operator, found `-2`"),
        ("sepia(calc(1+ 2))", "+", "`+` and `-` need a space on both sides"),
        ("sepia(calc(1 *))", "*", "`*` lacks a value"),
        ("sepia(clamp(1, 2))", "clamp(1, 2)", "`clamp()` takes 3 arguments, not 2"),
        ("sepia(sqrt(4%))", "sqrt(4%)", "`sqrt()` cannot take a percentage"),
        ("blur(-1px)", "-1px", "the radius cannot be negative"),
        ("blur(5%)", "5%", "expected a length, found a percentage"),
        ("blur(1, 2, 3)", "blur(1, 2, 3)", "`blur()` takes 0 to 2 arguments, not 3"),
        ("drop-shadow(1px red)", "drop-shadow(1px red)", "`drop-shadow()` takes 2 or 3 lengths, not 1"),
        ("drop-shadow(0 0 blak)", "blak", "expected a colour, found `blak`"),
        ("custom(none none)", "custom(none none)", "`custom()` needs a shader"),
        ("custom(url(x), 4 1025)", "1025", "a mesh has at most 1024 x 1024 tiles"),
        ("custom(url(x), 0)", "0", "expected a whole number of tiles from 1 up, found `0`"),
        ("custom(url(x), 4 4 a 1)", "a", "unexpected `a` in the mesh"),
        ("custom(url(x), t rotate(9))", "9", "an angle needs a unit"),
        (
            "custom(url(x), t translateX(min(50%, 9px)))",
            "min(50%, 9px)",
            "a percentage here can only be added and scaled",
        ),
        ("custom()", "custom()", "`custom()` needs a shader"),
        ("custom(x.frag)", "x", "expected `url()`, found `x`"),
        ("custom(url(a b))", "url(a b)", "this `url()` is malformed"),
        ("custom(url())", "url()", "the path is missing"),
        ("custom(url(x) a 1)", "a", "expected a comma, found `a`"),
        ("custom(url(x),, a 1)", ",", "no parameter follows this comma"),
        ("custom(url(x), a.b)", "a.b", "this parameter has no value"),
        ("custom(url(x), a=1)", "=", "only a space goes between a name and its value"),
        ("custom(url(x), a[-1] 1)", "-1", "expected an index from 0 up, found `-1`"),
        ("custom(url(x), a 1, 2)", "2", "expected the name of a parameter, found `2`"),
    ];
    check(parse_filter, &cases);
}

#[test]
fn values() {
    let cases = [
        ("ture", "ture", "expected a value, found `ture`"),
        ("true 1", "1", "expected `true` or `false`, found `1`"),
        ("1,,2", ",", "expected a number or a percentage, found `,`"),
        ("1.2.3", ".3", "expected a space, found `.3`"),
        ("red 1", "1", "unexpected `1` after the colour"),
        ("mat2(1 2)", "mat2(1 2)", "`mat2()` takes 4 values, not 2"),
        ("array()", "array()", "`array()` needs at least one number"),
    ];
    check(parse_value, &cases);
    let cases = [
        ("url(a) repaet", "repaet", "expected a sampling keyword, found `repaet`"),
        ("a.png linear nearest", "nearest", "this is one keyword too many"),
        ("clamp clamp mirror", "mirror", "this is one keyword too many"),
    ];
    check(parse_texture, &cases);
    let cases = [
        ("#12345", "#12345", "`#12345` needs 3, 4, 6 or 8 hexadecimal digits"),
        ("rgb(1 2)", "rgb(1 2)", "`rgb()` needs three channels and an optional alpha"),
        ("gren", "gren", "expected a colour, found `gren`"),
    ];
    check(parse_colour, &cases);
    assert_eq!(refused(parse_colour, "purpel").0[0].hint.as_deref(), Some("did you mean `purple`?"));
}

#[test]
fn times_and_rates() {
    let too_long = "a time is at most 1000000000 seconds";
    check(parse_time, &[("2min", "2min", "expected a time, found `2min`"), ("1e999", "1e999", too_long)]);
    let cases = [
        ("0", "0", "a frame rate is above 0 and at most 1000000"),
        ("-30", "-30", "expected a frame rate, found `-30`"),
        ("30/0", "0", "expected a whole number from 1 to 4294967295, found `0`"),
    ];
    check(parse_rate, &cases);
}
