//! Text to tokens.

use std::borrow::Cow;

use logos::Logos;

use crate::context::{Context, Note, Symbol};
use crate::source::Span;

/// Keywords are words too, since macros and older shaders give them other meanings.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
// Text copied from a web page brings no-break and zero-width spaces.
#[logos(skip r"[ \t\x0B\x0C\x00\u{A0}\u{2000}-\u{200D}\u{3000}\u{FEFF}]+")]
#[rustfmt::skip]
pub enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Word,
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-][0-9])?[A-Za-z0-9_]*")] Number,
    #[regex(r#""[^"\r\n]*""#)] Quoted,
    #[regex(r"[\r\n]")] Newline,
    #[token("//", line_comment)] LineComment,
    #[token("/*", block_comment)] BlockComment,
    #[token("#")] Hash,
    #[token("##")] Paste,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(".")] Dot,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token("?")] Question,
    #[token("!")] Bang,
    #[token("~")] Tilde,
    #[token("++")] Increment,
    #[token("--")] Decrement,
    #[token("=")] Assign,
    #[token("+", |_| Operator::Add)]
    #[token("-", |_| Operator::Subtract)]
    #[token("*", |_| Operator::Multiply)]
    #[token("/", |_| Operator::Divide)]
    #[token("%", |_| Operator::Remainder)]
    #[token("<<", |_| Operator::ShiftLeft)]
    #[token(">>", |_| Operator::ShiftRight)]
    #[token("&", |_| Operator::BitAnd)]
    #[token("^", |_| Operator::BitXor)]
    #[token("|", |_| Operator::BitOr)]
    #[token("<", |_| Operator::Less)]
    #[token(">", |_| Operator::Greater)]
    #[token("<=", |_| Operator::LessOrEqual)]
    #[token(">=", |_| Operator::GreaterOrEqual)]
    #[token("==", |_| Operator::Equal)]
    #[token("!=", |_| Operator::NotEqual)]
    #[token("&&", |_| Operator::And)]
    #[token("^^", |_| Operator::Xor)]
    #[token("||", |_| Operator::Or)]
    Binary(Operator),
    #[token("+=", |_| Operator::Add)]
    #[token("-=", |_| Operator::Subtract)]
    #[token("*=", |_| Operator::Multiply)]
    #[token("/=", |_| Operator::Divide)]
    #[token("%=", |_| Operator::Remainder)]
    #[token("<<=", |_| Operator::ShiftLeft)]
    #[token(">>=", |_| Operator::ShiftRight)]
    #[token("&=", |_| Operator::BitAnd)]
    #[token("^=", |_| Operator::BitXor)]
    #[token("|=", |_| Operator::BitOr)]
    Compound(Operator),
    /// A character that GLSL has no use for. It is an error only if it reaches the parser.
    Unknown,
    /// The end of the input.
    End,
}

/// A binary operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
}

impl Operator {
    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::Xor => 2,
            Self::And => 3,
            Self::BitOr => 4,
            Self::BitXor => 5,
            Self::BitAnd => 6,
            Self::Equal | Self::NotEqual => 7,
            Self::Less | Self::Greater | Self::LessOrEqual | Self::GreaterOrEqual => 8,
            Self::ShiftLeft | Self::ShiftRight => 9,
            Self::Add | Self::Subtract => 10,
            Self::Multiply | Self::Divide | Self::Remainder => 11,
        }
    }
}

fn line_comment(lexer: &mut logos::Lexer<'_, Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.bytes().position(|byte| matches!(byte, b'\r' | b'\n')).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut logos::Lexer<'_, Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Symbol,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// The name of a macro, met inside that macro's own expansion: it stays a plain word.
    pub is_final: bool,
}

/// A comment that follows a token on its line, and so may tell of a uniform.
pub struct Comment {
    /// Where the token before it on its line ends.
    pub after: u32,
    /// What is between its marks.
    pub body: Span,
}

/// A text without its line continuations, and how to get back to the original offsets.
struct Spliced<'a> {
    text: Cow<'a, str>,
    /// An offset in `text`, and the bytes removed up to there.
    cuts: Vec<(usize, usize)>,
}

impl<'a> Spliced<'a> {
    fn new(original: &'a str) -> Self {
        let (mut text, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in original.match_indices('\\') {
            let rest = &original[at + 1..];
            if let Some(ending) = ["\r\n", "\n", "\r"].into_iter().find(|ending| rest.starts_with(ending)) {
                text.push_str(&original[copied..at]);
                copied = at + 1 + ending.len();
                cuts.push((text.len(), copied - text.len()));
            }
        }
        let text = if cuts.is_empty() { Cow::Borrowed(original) } else { Cow::Owned(text + &original[copied..]) };
        Self { text, cuts }
    }

    fn original_offset(&self, offset: usize) -> u32 {
        let passed = self.cuts.partition_point(|&(at, _)| at <= offset);
        (offset + passed.checked_sub(1).map_or(0, |last| self.cuts[last].1)) as u32
    }
}

/// The tokens of `text`, whose first byte has the offset `base`.
pub fn lex(context: &mut Context, text: &str, base: u32, comments: &mut Vec<Comment>) -> Vec<Token> {
    let spliced = Spliced::new(text);
    let span = |start: usize, end: usize| Span {
        start: base + spliced.original_offset(start),
        end: base + spliced.original_offset(end - 1) + 1,
        expansion: None,
    };
    let mut tokens: Vec<Token> = Vec::with_capacity(text.len() / 3);
    let (mut starts_line, mut previous_end) = (true, 0);
    for (kind, range) in Kind::lexer(&spliced.text).spanned() {
        let slice = &spliced.text[range.clone()];
        match kind.unwrap_or(Kind::Unknown) {
            Kind::Newline => starts_line = true,
            kind @ (Kind::LineComment | Kind::BlockComment) => {
                let body = if kind == Kind::LineComment { Some(&slice[2..]) } else { slice[2..].strip_suffix("*/") };
                let Some(body) = body else {
                    let opening = span(range.start, range.start + 2);
                    context.report(Note::error(opening, "this comment never ends").hint("close it with `*/`"));
                    continue;
                };
                if let Some(last) = tokens.last().filter(|_| !starts_line && !body.is_empty()) {
                    let start = range.start + 2;
                    comments.push(Comment { after: last.span.end, body: span(start, start + body.len()) });
                }
            }
            kind => {
                let (text, span) = (context.intern(slice), span(range.start, range.end));
                let follows_space = range.start != previous_end;
                tokens.push(Token { kind, text, span, starts_line, follows_space, is_final: false });
                (starts_line, previous_end) = (false, range.end);
            }
        }
    }
    tokens
}

/// The kind of `text`, if it is exactly one token.
pub fn single_token(text: &str) -> Option<Kind> {
    let mut lexer = Kind::lexer(text);
    let kind = lexer.next()?.ok()?;
    (lexer.span() == (0..text.len()) && !matches!(kind, Kind::LineComment | Kind::BlockComment)).then_some(kind)
}

/// The value of a literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Float(f32),
    Int(u32),
    Uint(u32),
    Bool(bool),
}

/// Reads a `Kind::Number`, or says what is wrong with it.
pub fn number(text: &str) -> Result<Literal, String> {
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    if hexadecimal.is_none() && text.contains(['.', 'e', 'E', 'f', 'F']) {
        let digits = ["lf", "LF", "f", "F"].into_iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
        return digits.parse().map(Literal::Float).map_err(|_| format!("`{text}` is not a number"));
    }
    let (digits, radix) = hexadecimal.map_or((text, if text.starts_with('0') { 8 } else { 10 }), |digits| (digits, 16));
    let unsigned = digits.strip_suffix(['u', 'U']);
    match u32::from_str_radix(unsigned.unwrap_or(digits), radix) {
        Ok(value) if unsigned.is_some() => Ok(Literal::Uint(value)),
        Ok(value) => Ok(Literal::Int(value)),
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
            Err(format!("`{text}` does not fit in 32 bits"))
        }
        Err(_) if radix == 8 => Err(format!("`{text}` starts with 0, but is not an octal number")),
        Err(_) => Err(format!("`{text}` is not a number")),
    }
}
