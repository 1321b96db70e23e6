//! The character encoding of a page.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// How far from its start a file may say what its encoding is.
const DECLARED_WITHIN: usize = 1024;

/// A page's or a sheet's text, by its byte order mark, else as it declares, else as UTF-8 if it is that. Every line ends
/// in a line feed.
pub fn decode(bytes: &[u8]) -> String {
    let fallback = || if std::str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    declared(bytes).unwrap_or_else(fallback).decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARED_WITHIN)]).to_ascii_lowercase();
    let outside_comments = start.split("<!--").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.split_once("-->").map_or("", |(_, after)| after),
    });
    let tags = outside_comments.flat_map(|part| part.split("<meta").skip(1)).filter_map(|tag| tag.split('>').next());
    let labels = tags.filter_map(|tag| tag.split_once("charset")?.1.trim_start().strip_prefix('='));
    start.strip_prefix("@charset").into_iter().chain(labels).find_map(|label| {
        let label = label.split(['"', '\'', ';', ' ', '/']).find(|word| !word.is_empty())?;
        // A file in which the label could be read is not UTF-16.
        Some(Encoding::for_label(label.as_bytes())?.output_encoding())
    })
}
