//! What a pattern does, as the bodies of an action on `%op` and of a lowering strategy.

use super::types::{NUMBER, OP, PARAM, VALUE};
use ukembed_iree::configure::MARK_KEY;
use ukembed_iree::spelling::{VOCABULARY, key_of};
use ukembed_model::ir::{Text, quote};
use ukembed_model::{DescriptorKind, Function, Part, Pattern};

/// Fails, with the reason, if no action does what the pattern does.
pub(super) fn check(pattern: &Pattern, kernel: Option<&Function>) -> Result<(), String> {
    if let Some(effect) = pattern.effects.first() {
        return Err(format!("a tuning spec has nothing for {}", effect.what));
    }
    let key = key_of(Part::Config);
    let Some(config) = pattern.config() else {
        return Err(format!("it sets no `{key}`, and a tuning spec acts through one"));
    };
    let Some(descriptor) = pattern.descriptor() else { return Ok(()) };
    if descriptor.kind != DescriptorKind::Tensor
        || kernel.is_none_or(|kernel| !kernel.references.is_empty())
    {
        return Err("only a kernel on tensors that calls no other function can be inlined".into());
    }
    if config.tile.is_none() || config.strategy.is_some() {
        return Err(
            "its `lowering_config` has a strategy of its own, or no `workgroup` tile".into()
        );
    }
    Ok(())
}

/// A kernel, and the sequence that inlines it.
pub(super) struct Inlining<'a> {
    pub kernel: &'a str,
    pub strategy: String,
}

pub(super) fn body(
    pattern: &Pattern,
    inlining: Option<&Inlining<'_>>,
    mark: Option<usize>,
) -> String {
    let mut lines = Vec::from_iter(inlining.map(serialize));
    lines.extend(mark.map(|mark| leave_mark(mark, "%op", OP)));
    for (i, annotation) in pattern.final_annotations().into_iter().enumerate() {
        let text = annotation.text.as_deref().unwrap_or_default();
        let value = match (annotation.part, inlining) {
            (Some(Part::Kernel | Part::File), _) => continue,
            (Some(Part::Config), Some(inlining)) => with_strategy(text, &inlining.strategy),
            _ => text.into(),
        };
        lines.push(format!("%value{i} = transform.param.constant {value} -> {PARAM}"));
        let key = quote(&annotation.key);
        lines.push(format!("transform.annotate %op {key} = %value{i} : {OP}, {PARAM}"));
    }
    lines.push("transform.yield".into());
    lines.join("\n")
}

/// The lines of an action that leave `mark`, which tells what pattern took it, on the op `handle`.
pub(super) fn leave_mark(mark: usize, handle: &str, handle_type: &str) -> String {
    format!(
        "%mark = transform.param.constant {mark} : i64 -> {NUMBER}
transform.annotate {handle} \"{MARK_KEY}\" = %mark : {handle_type}, {NUMBER}"
    )
}

fn with_strategy(config: &str, strategy: &str) -> String {
    let keys = &VOCABULARY.config_keys;
    let lowering = Text(config).get(keys.lowering).unwrap_or_default().0;
    let named = lowering.replacen('{', &format!("{{{} = \"{strategy}\", ", keys.strategy), 1);
    config.replacen(lowering, &named, 1)
}

/// The spec is gone by the time that a strategy runs, so the dispatch takes its symbols along.
fn serialize(Inlining { kernel, strategy }: &Inlining<'_>) -> String {
    format!(
        "%symbols = transform.util.create_serialized_module {{
^bb0(%module: {OP}):
  transform.util.import_symbol @{} into %module if undefined : ({OP}) -> {OP}
  transform.util.import_symbol @{strategy} into %module if undefined : ({OP}) -> {OP}
  transform.annotate %module \"transform.with_named_sequence\" : {OP}
}} -> {PARAM}
%function = transform.get_parent_op %op <isolated_from_above> : ({OP}) -> {OP}
transform.annotate %function \"iree_codegen_external_symbols\" = %symbols : {OP}, {PARAM}",
        quote(kernel)
    )
}

/// Replaces the tiled op with the kernel's body.
pub(super) fn strategy(kernel: &str) -> String {
    format!(
        "%kernel = transform.util.lookup_nearest_symbol_from_self @{} : {OP}
%inputs = transform.get_operand %op[all] : ({OP}) -> {VALUE}
%outputs = transform.get_result %op[all] : ({OP}) -> {VALUE}
transform.util.cast_and_call inline_call %kernel(%inputs) -> %outputs after %op {{
  transform.type_conversion.tensor.cast_shape_dynamic_dims
}} : ({OP}, {VALUE}, {VALUE}, {OP}) -> ()
transform.yield",
        quote(kernel)
    )
}
