//! The buffers that a dispatch's function binds.

use ukembed_iree::spelling::SUBSPAN_OP;
use ukembed_model::Shaped;
use ukembed_model::ir::{Definitions, Op, Text, Value};

/// A dispatch's function, with what each question about it needs.
pub(super) struct Body<'o, 'a> {
    pub function: &'o Op<'a>,
    pub definitions: Definitions<'o, 'a>,
    pub bindings: Vec<Binding<'o, 'a>>,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn position_of(&self, buffer: Value<'a>) -> Option<usize> {
        self.bindings.iter().position(|binding| binding.op.results.contains(&buffer))
    }
}

pub(super) struct Binding<'o, 'a> {
    pub op: &'o Op<'a>,
    /// `readonly`, `writeonly` or `readwrite`.
    pub access: &'a str,
    /// The type of what it holds.
    pub tensor: Text<'a>,
    pub shape: Shaped,
}

impl Binding<'_, '_> {
    pub(super) fn is_written(&self) -> bool {
        self.access != "readonly"
    }
}

/// In the order of the function's ops.
pub(super) fn bindings<'o, 'a>(function: &'o Op<'a>) -> Result<Vec<Binding<'o, 'a>>, String> {
    let mut all = Vec::new();
    for op in function.walk().into_iter().filter(|op| op.name == SUBSPAN_OP) {
        let bound = op.result_types().first().copied().unwrap_or_default();
        let (access, tensor) = bound.body().typed();
        let shape = Shaped::read(tensor).ok_or_else(|| format!("it binds a {bound}"))?;
        all.push(Binding { op, access: access.0, tensor, shape });
    }
    Ok(all)
}
