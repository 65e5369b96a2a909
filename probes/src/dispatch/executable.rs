//! A dispatch as an executable that `iree-compile` takes alone.

use super::binding::{Binding, bindings};
use crate::probe::ENTRY_POINT;
use crate::probe::program::binding;
use ukembed_host::join;
use ukembed_iree::configure::Dispatch;
use ukembed_model::Shaped;
use ukembed_model::ir::quote;

pub struct Executable {
    pub text: String,
    /// The type of each buffer.
    pub shapes: Vec<Shaped>,
}

impl Executable {
    /// `dispatch` is at `executable-sources`. The error says why it cannot stand alone.
    ///
    /// IREE packs several tensors into one buffer. Here each has its own, so that an access beyond
    /// its end shows. Nothing else is changed but names.
    pub fn of(dispatch: &Dispatch<'_, '_>) -> Result<Self, String> {
        let bindings = bindings(dispatch.function)?;
        let layout = bindings.first().and_then(|first| first.op.get("layout"));
        let layout = layout.ok_or("it binds no buffer")?;
        let own_layout = format!(
            "{}<constants = {}, bindings = [{}]>",
            layout.head(),
            layout.get("constants").map_or("0", |count| count.0),
            join(bindings.iter().map(|it| binding(it.is_written())))
        );
        let mut text = String::from(dispatch.executable.source);
        for (position, binding) in bindings.iter().enumerate() {
            let alone =
                bound_alone(binding, position).ok_or("its buffers are bound in a new way")?;
            text = text.replacen(binding.op.source, &alone, 1);
        }
        text = text.replace(layout.0, &own_layout);
        text = text.replacen("sym_visibility = \"private\"", "sym_visibility = \"public\"", 1);
        let executable = dispatch.executable.string("sym_name").unwrap_or_default();
        for name in [&dispatch.name, &executable] {
            let [old, new] = [name, ENTRY_POINT].map(|name| format!("sym_name = {}", quote(name)));
            text = text.replace(&old, &new);
        }
        Ok(Self { text, shapes: bindings.into_iter().map(|binding| binding.shape).collect() })
    }
}

/// The binding at the start of the buffer at `position`.
fn bound_alone(binding: &Binding<'_, '_>, position: usize) -> Option<String> {
    let op = binding.op;
    let old = format!("binding = {}", op.get("binding")?);
    let mut text = op.source.replacen(&old, &format!("binding = {position} : index"), 1);
    if !op.segments().first()?.is_empty() {
        let start = text.find('(')? + 1;
        let end = start + text[start..].find([',', ')'])?;
        text.replace_range(start..end, &format!("%start{position}"));
    }
    Some(format!("%start{position} = arith.constant 0 : index\n{text}"))
}
