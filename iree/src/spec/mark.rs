//! The attribute that tells which pattern took an op.

use super::types::NUMBER;
use ukembed_model::ir::Op;

/// IREE carries along an attribute that belongs to no dialect.
const KEY: &str = "ukembed_mark";

/// The lines of an action that leave `mark` on the op that `handle` stands for.
pub(super) fn leave(mark: usize, handle: &str, handle_type: &str) -> String {
    format!(
        "%mark = transform.param.constant {mark} : i64 -> {NUMBER}
transform.annotate {handle} \"{KEY}\" = %mark : {handle_type}, {NUMBER}"
    )
}

pub(crate) fn mark_on(op: &Op<'_>) -> Option<usize> {
    op.attributes.get(KEY)?.int()?.try_into().ok()
}
