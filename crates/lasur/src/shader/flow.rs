//! Which of a shader's passes are seen, and which of its buffers a later frame needs.

use lasur_glsl::Feed;

use crate::Shader;

#[derive(Clone, Debug)]
pub(crate) struct Flow {
    /// For each pass, whether the picture depends on it.
    pub runs: Vec<bool>,
    /// For each buffer, whether a pass that runs reads it as the frame before left it.
    pub keeps: Vec<bool>,
}

impl Shader {
    pub(crate) fn flow(&self) -> Flow {
        let (passes, buffers) = (&self.pipeline.passes, &self.pipeline.buffers);
        let mut flow = Flow { runs: vec![false; passes.len()], keeps: vec![false; buffers.len()] };
        let mut waiting = vec![passes.len() - 1];
        while let Some(pass) = waiting.pop() {
            if std::mem::replace(&mut flow.runs[pass], true) {
                continue;
            }
            for (sampler, choice) in passes[pass].shader.samplers.iter().zip(&self.textures[pass]) {
                let (Some(Feed::Buffer { index, is_earlier }), true, None) =
                    (&sampler.feed, sampler.is_read, &choice.given)
                else {
                    continue;
                };
                let last_before = |end: usize| passes[..end].iter().rposition(|pass| pass.target == Some(*index));
                let in_this_frame = last_before(pass).filter(|_| !is_earlier);
                let in_the_last =
                    last_before(passes.len()).filter(|_| in_this_frame.is_none() && buffers[*index].is_persistent);
                flow.keeps[*index] |= in_the_last.is_some();
                waiting.extend(in_this_frame.or(in_the_last));
            }
        }
        flow
    }
}
