//! The attribute that tells which pattern took an op.

use super::types::NUMBER;
use ukembed_iree::configure::MARK_KEY;

/// The lines of an action that leave `mark` on the op that `handle` stands for.
pub(super) fn leave(mark: usize, handle: &str, handle_type: &str) -> String {
    format!(
        "%mark = transform.param.constant {mark} : i64 -> {NUMBER}
transform.annotate {handle} \"{MARK_KEY}\" = %mark : {handle_type}, {NUMBER}"
    )
}
