//! The parsers, through their public interface.

mod errors;
mod filters;
mod motion;
mod robustness;
mod sheets;
mod transforms;
mod values;

use std::fmt::Debug;
use std::sync::Arc;

use lasur_css::{Custom, Function, Value};
use lasur_diagnostic::{Diagnostics, SourceText};

type Parse<T> = fn(&Arc<SourceText>) -> Result<T, Diagnostics>;

fn accepted<T>(parse: Parse<T>, text: &str) -> T {
    parse(&SourceText::new("--filter", text)).unwrap_or_else(|errors| panic!("{errors}"))
}

/// A filter as text, to four decimals.
fn shown(filter: &[Function]) -> String {
    let list = |values: &[f32]| {
        values.iter().map(|value| ((value * 1e4).round() / 1e4 + 0.0).to_string()).collect::<Vec<_>>().join(" ")
    };
    let show = |function: &Function| match *function {
        Function::Svg(ref reference) => format!("url({} {})", reference.file.text, reference.id),
        Function::Colour(colour) => format!("{:?}({})", colour.kind, list(&[colour.amount])),
        Function::Blur(blur) => format!("Blur({})", list(&blur.deviation)),
        Function::DropShadow(s) => format!("Shadow({} {}, {})", list(&s.offset), list(&[s.deviation]), list(&s.colour)),
        Function::Gamma(g) => format!("Gamma({})", list(&[g.amplitude, g.exponent, g.offset])),
        Function::Sharpen(s) => format!("Sharpen({})", list(&[s.amount, s.deviation, s.threshold])),
        Function::Custom(ref custom) => {
            let parameters: String = custom.parameters.iter().map(|p| format!(", {} {:?}", p.name, p.value)).collect();
            format!("Custom({}{parameters})", custom.strength)
        }
    };
    filter.iter().map(show).collect::<Vec<_>>().join(" ")
}

/// Of these shaders only `fade` declares `amount`.
fn defaults(custom: &Custom, name: &str) -> Option<Value> {
    match name {
        "amount" if custom.location.text().contains("fade") => Some(Value::Numbers(vec![2.0])),
        "size" => Some(Value::Numbers(vec![8.0])),
        "tint" => Some(Value::Numbers(vec![0.0, 0.0, 1.0])),
        _ => None,
    }
}

fn refused<T: Debug>(parse: Parse<T>, text: &str) -> Diagnostics {
    parse(&SourceText::new("--filter", text)).expect_err(text)
}
