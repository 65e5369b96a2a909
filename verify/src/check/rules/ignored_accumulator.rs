//! A kernel that starts from zero, behind a pattern that lets the op start from something else.

use crate::linked::Pair;
use ukembed_diagnostics::{Diagnostic, Rule};
use ukembed_model::OpKind;

pub(super) fn check(pair @ Pair { placed, kernel }: Pair<'_, '_>) -> Vec<Diagnostic> {
    let pattern = placed.pattern;
    if !pair.ignores_accumulator() {
        return Vec::new();
    }
    let (at, admitted) = match pattern.fill() {
        Some((_, fill)) if fill.number == Some(0.0) => return Vec::new(),
        Some((id, fill)) => (pattern.place_of(id), format!("requires it to be {}", fill.text)),
        None => (pair.selected_at(), "does not require it to be zero".into()),
    };
    let message =
        format!("`{}` ignores its accumulator, and the pattern {admitted}", kernel.name());
    // The accumulator may be a constant tensor, whose value is not modelled.
    let names = |kind| pattern.op_names.iter().any(|op| op.kind == kind);
    if names(OpKind::Constant) && !names(OpKind::Fill) {
        return vec![pair.unchecked(at, format!("cannot tell whether {message}"))];
    }
    let fault = placed.error(Rule::IgnoredAccumulator, at, message);
    let fault = kernel.against(fault, kernel.function.at, "nothing reads its last parameter");
    let help = "add the accumulator in the kernel, or match a `linalg.fill` with zero";
    vec![placed.unless_unmodelled(fault.help(help))]
}
