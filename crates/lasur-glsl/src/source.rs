//! The texts of one compilation, and places in them.

use std::cell::OnceCell;
use std::sync::Arc;

use lasur_diagnostic::{Location, SourceText};

/// A range of bytes, counted through all files as if they lay end to end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    /// For text in a macro's body, the use of the macro that brought it in.
    pub expansion: Option<ExpansionId>,
}

/// One use of a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpansionId(std::num::NonZeroU32);

struct Expansion {
    /// The outermost use, in ordinary text.
    site: Span,
    body: (u32, u32),
}

struct File {
    source: Arc<SourceText>,
    base: u32,
    line_starts: OnceCell<Vec<u32>>,
}

/// Every file read so far.
#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    expansions: Vec<Expansion>,
}

impl Sources {
    /// Adds a file, and returns the offset of its first byte.
    pub fn add(&mut self, source: &Arc<SourceText>) -> u32 {
        let base = self.files.last().map_or(0, |file| file.base + file.source.text.len() as u32 + 1);
        self.files.push(File { source: source.clone(), base, line_starts: OnceCell::new() });
        base
    }

    /// Records that the macro whose replacement is at `body` was used at `site`.
    pub fn expand(&mut self, site: Span, body: (u32, u32)) -> ExpansionId {
        self.expansions.push(Expansion { site: self.site(site), body });
        ExpansionId(std::num::NonZeroU32::MIN.saturating_add(self.expansions.len() as u32 - 1))
    }

    fn expansion(&self, span: Span) -> Option<&Expansion> {
        span.expansion.map(|id| &self.expansions[id.0.get() as usize - 1])
    }

    /// The place in ordinary text that `span` comes from.
    pub fn site(&self, span: Span) -> Span {
        self.expansion(span).map_or(span, |expansion| expansion.site)
    }

    /// The use of a macro if `span` is all of its body, since a value that does not fit is then the use's fault.
    pub fn blame_use(&self, span: Span) -> Span {
        self.expansion(span).filter(|found| found.body == (span.start, span.end)).map_or(span, |found| found.site)
    }

    /// The smallest span that holds both.
    pub fn join(&self, first: Span, last: Span) -> Span {
        let (first, last) =
            if first.expansion == last.expansion { (first, last) } else { (self.site(first), self.site(last)) };
        if self.files.len() > 1 && self.file(first.start).base != self.file(last.start).base {
            return first;
        }
        Span { start: first.start.min(last.start), end: first.end.max(last.end), expansion: first.expansion }
    }

    fn file(&self, offset: u32) -> &File {
        &self.files[self.files.partition_point(|file| file.base <= offset) - 1]
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        let File { source, base, .. } = self.file(span.start);
        source.text.get((span.start - base) as usize..(span.end - base) as usize).unwrap_or_default()
    }

    /// The text from `offset` to the end of its line.
    pub fn rest_of_line(&self, offset: u32) -> &str {
        let File { source, base, .. } = self.file(offset);
        source.text[(offset - base) as usize..].split(['\r', '\n']).next().unwrap_or_default()
    }

    /// The line of `offset` in its file, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        let file = self.file(offset);
        let starts = file
            .line_starts
            .get_or_init(|| file.source.text.match_indices('\n').map(|(at, _)| file.base + at as u32 + 1).collect());
        starts.partition_point(|&start| start <= offset) as u32 + 1
    }

    /// Where `span` is spelt.
    pub fn locate(&self, span: Span) -> Location {
        let File { source, base, .. } = self.file(span.start);
        Location::new(source, (span.start - base) as usize..(span.end - base) as usize)
    }
}
