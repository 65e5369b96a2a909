//! How much of its reduction a kernel takes at a time.

use crate::ir::{Op, Value};

/// The greatest constant by which a loop with no constant bound moves, or by which a tensor's size
/// is divided. `ops` is every op of the function.
pub(super) fn reduction_step(ops: &[&Op<'_>]) -> Option<i64> {
    let maker = |value: &Value<'_>| ops.iter().find(|op| op.results.contains(value));
    let is_made_by = |value: &Value<'_>, name: &str| maker(value).is_some_and(|op| op.name == name);
    let mut greatest = None;
    for op in ops {
        let step = match (op.name, &op.operands[..]) {
            ("scf.for", [_, bound, step, ..]) if !is_made_by(bound, "arith.constant") => step,
            (name, [size, divisor]) if name.contains("div") && is_made_by(size, "tensor.dim") => {
                divisor
            }
            _ => continue,
        };
        greatest = greatest.max(maker(step).and_then(|constant| constant.int("value")));
    }
    greatest
}
