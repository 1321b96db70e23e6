//! Choosing the samplers that get the picture that is filtered.

use super::names::{ELEMENT, bind_uniforms, is_input_name};
use crate::{Alpha, Dialect, Feed, Medium, Role, Sampler, SamplerKind, Shader};

/// Marks them in all of a shader's passes. `is_given` tells which samplers of which pass the user gives pictures to.
pub fn choose_input(passes: &mut [&mut Shader], is_given: impl Fn(usize, usize) -> bool) {
    let mut samplers = Vec::new();
    for (pass, shader) in passes.iter().enumerate() {
        samplers.extend(shader.samplers.iter().enumerate().map(|(index, sampler)| {
            let is_open = sampler.kind == SamplerKind::Flat && !sampler.is_content && !sampler.is_hidden();
            (sampler, is_open && !is_given(pass, index))
        }));
    }
    let choice = Choice::among(&samplers, passes.iter().any(|shader| shader.dialect == Dialect::GlTransitions));
    let chosen =
        samplers.iter().map(|&(sampler, is_free)| sampler.name == ELEMENT || (is_free && choice.takes(sampler)));
    let chosen: Vec<_> = chosen.collect();

    let mut reads_input = false;
    for (sampler, is_input) in passes.iter_mut().flat_map(|shader| &mut shader.samplers).zip(chosen) {
        sampler.is_input = is_input;
        reads_input |= (is_input || sampler.is_content) && sampler.is_read;
    }
    for shader in passes {
        shader.alpha = match shader.dialect {
            _ if shader.mixes => Alpha::Premultiplied,
            Dialect::Shadertoy | Dialect::GlslSandbox | Dialect::Twigl => Alpha::Opaque,
            // Their materials blend so. One that hands the picture on gets that premultiplied, as anywhere.
            Dialect::Three | Dialect::GlslViewer if shader.is_on_object && !reads_input => Alpha::Straight,
            Dialect::Isf => Alpha::Straight,
            Dialect::Plain if shader.role == Role::Filter && !reads_input => Alpha::Straight,
            _ => Alpha::Premultiplied,
        };
        bind_uniforms(&mut shader.uniforms, &shader.samplers, shader.dialect, shader.role);
    }
}

enum Choice<'a> {
    /// Those that are wired to it.
    Wired,
    /// Those that read this file.
    InsteadOf(&'a [String]),
    /// Those with a host's name for it.
    Named,
    /// The only one that is read and has nothing else.
    Lone(&'a str),
}

impl<'a> Choice<'a> {
    /// Each sampler comes with whether it is free to be chosen.
    fn among(samplers: &[(&'a Sampler, bool)], is_transition: bool) -> Self {
        if samplers.iter().any(|(sampler, _)| sampler.feed == Some(Feed::Input)) {
            return Self::Wired;
        }
        let free = || samplers.iter().filter(|(sampler, is_free)| *is_free && sampler.is_read).map(|found| found.0);
        let first_file = |medium| {
            let files = free().filter_map(|sampler| match &sampler.feed {
                Some(Feed::File(file)) if file.medium == medium => Some((&sampler.name, &file.paths)),
                _ => None,
            });
            files.min_by_key(|&(name, _)| name).map(|(_, paths)| Self::InsteadOf(paths))
        };
        let unwired = || free().filter(|sampler| sampler.feed.is_none()).map(|sampler| &sampler.name[..]);
        let reads_named = samplers.iter().any(|(sampler, _)| sampler.is_read && Self::Named.takes(sampler));
        let by_name = match unwired().next() {
            _ if is_transition || reads_named => Some(Self::Named),
            Some(lone) if unwired().all(|name| name == lone) => Some(Self::Lone(lone)),
            _ => None,
        };
        first_file(Medium::Footage).or(by_name).or_else(|| first_file(Medium::Still)).unwrap_or(Self::Named)
    }

    fn takes(&self, sampler: &Sampler) -> bool {
        match (self, &sampler.feed) {
            (Self::Wired, Some(Feed::Input)) => true,
            (Self::InsteadOf(paths), Some(Feed::File(file))) => file.paths == *paths,
            (Self::Named, None) => is_input_name(&sampler.name),
            (Self::Lone(name), None) => sampler.name == *name,
            _ => false,
        }
    }
}
