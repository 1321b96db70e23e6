//! Joins what is painted, in order, into as few layers as its effects allow.

use std::rc::Rc;
use std::sync::Arc;

use glam::DMat4;
use kurbo::Affine;

use super::boxes::Clips;
use crate::html::display::{self, Group, Item, Mark, Nest, Paint};

#[derive(Clone)]
pub enum Content {
    Marks(Vec<Mark>),
    Group(Arc<Group>),
}

/// Something to paint, and all the clips above it.
#[derive(Clone)]
pub struct Piece {
    pub clips: Clips,
    pub content: Content,
}

impl Piece {
    pub fn marks(clips: &Clips, marks: Vec<Mark>) -> Option<Self> {
        (!marks.is_empty()).then(|| Self { clips: clips.clone(), content: Content::Marks(marks) })
    }

    fn group(&self) -> Option<&Group> {
        if let Content::Group(group) = &self.content { Some(group) } else { None }
    }
}

/// Pieces as items, within the clips from the `skipped`th on.
pub fn items(pieces: Vec<Piece>, skipped: usize) -> Vec<Item> {
    let (mut items, mut marks) = (Vec::new(), Vec::new());
    let mut pieces = pieces.into_iter().peekable();
    while let Some(Piece { clips, content }) = pieces.next() {
        let own = clips.iter().skip(skipped).map(|clip| &**clip);
        match content {
            Content::Marks(mut run) => {
                while let Some(next) = pieces.next_if(|next| next.group().is_none() && Rc::ptr_eq(&next.clips, &clips))
                {
                    if let Content::Marks(more) = next.content {
                        run.extend(more);
                    }
                }
                marks.extend(display::clipped(run, own));
            }
            Content::Group(group) => {
                items.extend((!marks.is_empty()).then(|| Item::Paint(Paint::new(std::mem::take(&mut marks)))));
                items.push(Item::Group(own.cloned().collect(), group));
            }
        }
    }
    items.extend((!marks.is_empty()).then(|| Item::Paint(Paint::new(marks))));
    items
}

/// Pieces under the effects of a group, which itself lies within `clips`.
pub fn grouped(mut group: Group, clips: &Clips, pieces: Vec<Piece>) -> Vec<Piece> {
    let look = &group.look;
    let is_plain =
        group.moving.is_none() && group.blend.is_none() && look.filter.is_empty() && look.backdrop_filter.is_empty();
    let still = display::affine(look.transform).filter(|_| is_plain && !group.has_depth && !group.keeps_depth);
    if still.is_some()
        && (look.opacity <= 0.0
            || look.transform.determinant() == 0.0
            || (group.hides_back && display::shows_back(look.transform)))
    {
        return Vec::new();
    }
    let has_effect =
        look.opacity < 1.0 || group.mask.is_some() || !group.cuts.is_empty() || still != Some(Affine::IDENTITY);
    if !has_effect && !pieces.iter().filter_map(Piece::group).any(|child| child.blend.is_some()) {
        return pieces;
    }
    // A positioned descendant may lie outside some of the group's own clips.
    let in_common = |piece: &Piece| {
        piece.clips.iter().zip(clips.iter()).take_while(|(first, second)| Rc::ptr_eq(first, second)).count()
    };
    let shared = pieces.iter().map(in_common).min().unwrap_or(clips.len());
    let clips = if shared == clips.len() { clips.clone() } else { clips[..shared].into() };
    let is_flat = pieces.iter().all(|piece| piece.group().is_none());
    group.items = items(pieces, shared);
    let Some(transform) = still.filter(|_| is_flat) else {
        return vec![Piece { clips, content: Content::Group(group.into()) }];
    };

    let Some(Item::Paint(paint)) = group.items.pop() else { return Vec::new() };
    let mut marks = Arc::into_inner(paint).map(|paint| paint.marks).unwrap_or_default();
    marks = display::clipped(marks, group.cuts.iter());
    if let Some(mask) = group.mask {
        marks = vec![Mark::masked(marks, mask.marks.clone())];
    }
    if group.look.opacity < 1.0 {
        marks = vec![Mark::nest(Nest::Layer(group.look.opacity, Default::default()), marks)];
    }
    if group.look.transform != DMat4::IDENTITY {
        marks = vec![Mark::nest(Nest::Transform(transform), marks)];
    }
    Vec::from_iter(Piece::marks(&clips, marks))
}
