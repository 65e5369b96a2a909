//! The text of a row softmax, which is a tuning spec that holds its kernel, and of a program for it.

use crate::fill::{RUN_LINE, fill, numbers};

const SPEC: &str = include_str!("text/softmax.mlir.in");
pub(crate) const PROGRAM: &str = include_str!("text/softmax_program.mlir.in");

/// For waves of so many lanes.
pub(crate) fn spec_file(lanes: u32) -> String {
    format!("{RUN_LINE}\n{}", fill(SPEC, &numbers([("lanes", lanes)])))
}
