//! JSON as people and old exporters write it: with comments, stray commas, any letter case, and numbers in quotes.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use lasur_diagnostic::{Diagnostic, Location, SourceText};

/// The same text with spaces for the tabs and line breaks inside its strings, which JSON does not allow.
pub fn on_single_lines(text: &str) -> String {
    let (mut is_quoted, mut is_comment, mut previous) = (false, false, ' ');
    let mend = |character: char| {
        is_comment = character != '\n' && (is_comment || (!is_quoted && [previous, character] == ['/'; 2]));
        is_quoted ^= character == '"' && previous != '\\' && !is_comment;
        previous = if previous == '\\' { ' ' } else { character };
        if is_quoted && character.is_ascii_control() { ' ' } else { character }
    };
    text.chars().map(mend).collect()
}

/// A parsed part of a text.
pub struct Document<'a> {
    source: &'a Arc<SourceText>,
    start: usize,
    root: Value<'a>,
}

impl<'a> Document<'a> {
    /// `text` stands for the part of `source` from `start` on.
    pub fn parse(source: &'a Arc<SourceText>, start: usize, text: &'a str) -> Result<Self, Diagnostic> {
        let mistake = |cause: String, at: Range<usize>| {
            let (first, rest) = cause.split_at_checked(1).unwrap_or_default();
            let message = format!("this JSON is malformed: {}{rest}", first.to_lowercase());
            Diagnostic::error(message).at(Location::new(source, start + at.start..start + at.end))
        };
        let parsed = crate::limits::with_deep_stack(|| {
            jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        });
        let parsed =
            parsed.map_err(|error| mistake(error.kind().to_string(), error.range().start..error.range().end))?;
        Ok(Self { source, start, root: parsed.value.ok_or_else(|| mistake("it is empty".into(), 0..0))? })
    }

    pub fn root(&self) -> Json<'_> {
        Json { document: self, value: &self.root }
    }
}

/// A value in a [`Document`].
#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    value: &'a Value<'a>,
}

impl<'a> Json<'a> {
    pub fn location(self) -> Location {
        let (Document { source, start, .. }, range) = (self.document, self.value.range());
        Location::new(source, start + range.start..start + range.end)
    }

    /// An object's members, but for those that are null.
    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.value.as_object().into_iter().flat_map(|object| &object.properties);
        let members = members.filter(|member| member.value.as_null_keyword().is_none());
        members.map(move |member| (member.name.as_str(), Self { value: &member.value, ..self }))
    }

    /// The last member of this name.
    pub fn get(self, name: &str) -> Option<Self> {
        self.members().filter(|(key, _)| key.eq_ignore_ascii_case(name)).last().map(|(_, value)| value)
    }

    /// An array's elements. Any other value is its own only element.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        let values = self.value.as_array().map_or(std::slice::from_ref(self.value), |array| &array.elements);
        values.iter().map(move |value| Self { value, ..self })
    }

    /// The elements of a member.
    pub fn list(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(name).into_iter().flat_map(Self::elements)
    }

    /// A string, or a number or a boolean as it is spelt.
    pub fn text(self) -> Option<&'a str> {
        match self.value {
            Value::StringLit(string) => Some(&string.value),
            Value::NumberLit(number) => Some(number.value),
            Value::BooleanLit(boolean) => Some(if boolean.value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// The text of a member, unless it is empty.
    pub fn text_of(self, name: &str) -> Option<&'a str> {
        self.get(name)?.text().filter(|text| !text.is_empty())
    }

    /// A number, or 1 for true.
    pub fn number(self) -> Option<f64> {
        match &self.text()?.trim().to_ascii_lowercase()[..] {
            "true" | "yes" => Some(1.0),
            "false" | "no" => Some(0.0),
            text => text.parse().ok().filter(|number: &f64| number.is_finite()),
        }
    }

    /// A member as true or false.
    pub fn flag(self, name: &str) -> Option<bool> {
        Some(self.get(name)?.number()? > 0.0)
    }
}
