//! Selectors, matched against the document `html > body > img`.

use std::sync::Arc;

use cssparser::Token;
use lasur_diagnostic::{Diagnostics, SourceText};

use crate::tree::{self, Node};

/// The depth of the image, below `body` and `html`.
pub const IMAGE: usize = 2;

/// A bit for each element by its depth: three at rest, then three with the pointer on the image.
type Set = u8;

const ALL: Set = 0b111_111;
const HOVERED: Set = 0b111_000;
const HTML: Set = 0b001_001;
const BODY: Set = HTML << 1;
const IMG: Set = HTML << IMAGE;

/// The counts of ids, of classes and of types.
pub type Specificity = [usize; 3];

const ID: Specificity = [1, 0, 0];
const CLASS: Specificity = [0, 1, 0];
const TYPE: Specificity = [0, 0, 1];

/// The image's id and classes. By default it has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Element {
    id: Option<String>,
    classes: Vec<String>,
}

/// Parses a simple selector such as `img`, `#card` or `.photo`, as a description of the image.
pub fn parse_element(source: &Arc<SourceText>) -> Result<Element, Diagnostics> {
    const HINT: &str = "name the image as in `img`, `#card` or `.photo`";
    let root = tree::parse(source)?;
    let mut element = Element::default();
    let mut rest = match &root.children[..] {
        [] => return Err(root.error("the selector is missing").with_hint(HINT).into()),
        [first, rest @ ..] if first.is_keyword("img") || first.token == Token::Delim('*') => rest,
        all => all,
    };
    while let [node, after @ ..] = rest {
        rest = match (&node.token, after) {
            _ if node.after_space => {
                return Err(node.error("an image has no elements around it").with_hint(HINT).into());
            }
            (Token::IDHash(id), _) if element.id.is_none() => {
                element.id = Some(id.to_string());
                after
            }
            (Token::Delim('.'), [Node { token: Token::Ident(class), .. }, after @ ..]) => {
                element.classes.push(class.to_string());
                after
            }
            (Token::Colon, [state, after @ ..]) if state.is_keyword("hover") => after,
            _ => return Err(node.expected("`img`, an id or a class").with_hint(HINT).into()),
        };
    }
    Ok(element)
}

/// What a list of selectors matches.
#[derive(Clone, Copy, Default)]
pub struct Matches {
    /// For each bit of a [`Set`], the most specific selector that matches there.
    best: [Option<Specificity>; 6],
    /// The most specific of all, matching or not.
    highest: Specificity,
}

impl Matches {
    pub fn specificity(&self, depth: usize, hover: bool) -> Option<Specificity> {
        self.best[depth + 3 * usize::from(hover)]
    }

    /// Whether it matches the image in either state.
    pub fn has_image(&self) -> bool {
        self.set() & IMG != 0
    }

    fn set(&self) -> Set {
        self.best.iter().rev().fold(0, |set, best| set << 1 | Set::from(best.is_some()))
    }
}

#[derive(Clone, Copy)]
pub struct Matcher<'m> {
    pub element: &'m Element,
    /// The enclosing rule, which `&` stands for.
    pub parent: Option<&'m Matches>,
}

impl Matcher<'_> {
    /// Matches the selectors of a rule.
    pub fn rule(self, nodes: &[Node]) -> Matches {
        self.list(nodes, self.parent)
    }

    /// A selector with no `&` is taken to start with `implied`. One that is not understood matches nothing.
    fn list(self, nodes: &[Node], implied: Option<&Matches>) -> Matches {
        let mut matches = Matches::default();
        for nodes in nodes.split(Node::is_comma) {
            let Some((set, specificity)) = self.complex(nodes, implied.filter(|_| !names_parent(nodes))) else {
                continue;
            };
            matches.highest = matches.highest.max(specificity);
            for (bit, best) in matches.best.iter_mut().enumerate() {
                *best = (*best).max((set >> bit & 1 == 1).then_some(specificity));
            }
        }
        matches
    }

    fn complex(self, mut nodes: &[Node], start: Option<&Matches>) -> Option<(Set, Specificity)> {
        let children = |set: Set| (set & !IMG) << 1;
        let descendants = |set: Set| children(set | children(set));
        let (mut set, mut total) = start.map_or((ALL, [0; 3]), |start| (descendants(start.set()), start.highest));
        let mut left = start.map(Matches::set);
        let mut is_open = true;
        while let [node, rest @ ..] = nodes {
            if let Token::Delim(combinator @ ('>' | '+' | '~')) = node.token {
                set = children(left.take()?) * Set::from(combinator == '>');
                (nodes, is_open) = (rest, true);
                continue;
            }
            if node.after_space && !is_open {
                set = descendants(set);
            }
            let (found, specificity, rest) = self.simple(node, rest)?;
            set &= found;
            total = std::array::from_fn(|place| total[place].saturating_add(specificity[place]));
            (nodes, left, is_open) = (rest, Some(set), false);
        }
        (!is_open).then_some((set, total))
    }

    fn simple<'n, 'a>(self, node: &Node, rest: &'n [Node<'a>]) -> Option<(Set, Specificity, &'n [Node<'a>])> {
        let image_if = |is_named: bool| IMG * Set::from(is_named);
        Some(match (&node.token, rest) {
            (Token::Ident(name), _) => {
                (tree::look_up(&[("html", HTML), ("body", BODY), ("img", IMG)], name).unwrap_or(0), TYPE, rest)
            }
            (Token::Delim('*'), _) => (ALL, [0; 3], rest),
            (Token::Delim('&'), _) => {
                self.parent.map_or((HTML, [0; 3], rest), |parent| (parent.set(), parent.highest, rest))
            }
            (Token::IDHash(id), _) => (image_if(self.element.id.as_deref() == Some(id)), ID, rest),
            (Token::SquareBracketBlock, _) => {
                (image_if(matches!(&node.children[..], [name] if name.is_keyword("src"))), CLASS, rest)
            }
            (Token::Delim('.'), [Node { token: Token::Ident(class), .. }, rest @ ..]) => {
                (image_if(self.element.classes.iter().any(|known| **known == **class)), CLASS, rest)
            }
            (Token::Colon, [pseudo, rest @ ..]) => {
                let (set, specificity) = self.pseudo_class(pseudo)?;
                (set, specificity, rest)
            }
            _ => return None,
        })
    }

    fn pseudo_class(self, node: &Node) -> Option<(Set, Specificity)> {
        let inner = self.list(&node.children, None);
        Some(match &*node.function().or(node.keyword())? {
            "is" => (inner.set(), inner.highest),
            "where" => (inner.set(), [0; 3]),
            "not" => (ALL & !inner.set(), inner.highest),
            "hover" => (HOVERED, CLASS),
            "root" | "scope" => (HTML, CLASS),
            // `head` comes before `body`.
            "first-child" | "only-child" => (HTML | IMG, CLASS),
            "last-child" | "first-of-type" | "last-of-type" | "only-of-type" => (ALL, CLASS),
            _ => (0, CLASS),
        })
    }
}

fn names_parent(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| node.token == Token::Delim('&') || names_parent(&node.children))
}
