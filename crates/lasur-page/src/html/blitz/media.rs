//! The media features that the style engine lacks, as a desktop browser has them by default.

use cssparser::Token;

use crate::tokens;

/// Each with the keyword that matches.
const KEYWORDS: &[(&str, &str)] = &[
    ("color-gamut", "srgb"),
    ("display-mode", "browser"),
    ("dynamic-range", "standard"),
    ("forced-colors", "none"),
    ("inverted-colors", "none"),
    ("overflow-block", "scroll"),
    ("overflow-inline", "scroll"),
    ("prefers-contrast", "no-preference"),
    ("prefers-reduced-data", "no-preference"),
    ("prefers-reduced-motion", "no-preference"),
    ("prefers-reduced-transparency", "no-preference"),
    ("scripting", "none"),
    ("update", "fast"),
    ("video-dynamic-range", "standard"),
];
const NUMBERS: &[(&str, u32)] =
    &[("color", 8), ("color-index", 0), ("grid", 0), ("monochrome", 0), ("-webkit-transform-3d", 1)];

/// Whether what stands in a pair of brackets holds, if it is about one of these features.
fn holds(condition: &str) -> Option<bool> {
    let condition = condition.to_ascii_lowercase();
    let (name, asked) =
        condition.split_once(':').map_or((&*condition, None), |(name, value)| (name, Some(value.trim())));
    let name = name.trim();
    if let Some(&(_, own)) = KEYWORDS.iter().find(|feature| feature.0 == name) {
        return Some(asked.map_or(!["none", "no-preference"].contains(&own), |asked| asked == own));
    }
    let plain = name.strip_prefix("min-").or(name.strip_prefix("max-")).unwrap_or(name);
    let own = NUMBERS.iter().find(|feature| feature.0 == plain)?.1;
    let Some(asked) = asked else { return Some(own > 0) };
    let order = own.cmp(&asked.parse().ok()?);
    Some(order.is_eq() || name.starts_with(if order.is_gt() { "min-" } else { "max-" }))
}

/// A media query in which each of them is a condition that is always true, or never.
pub fn rewrite(query: &str) -> Option<String> {
    tokens::replace(query, &mut |token, inner| match token {
        Token::ParenthesisBlock if holds(inner)? => Some("(min-width: 0px)".into()),
        Token::ParenthesisBlock => Some("(not (min-width: 0px))".into()),
        _ => None,
    })
}
