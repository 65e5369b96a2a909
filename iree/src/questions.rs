//! Questions that `iree-opt` answers by accepting or rejecting a few lines, many to a process.

use crate::messages::messages;
use crate::probe::ops::{data_tiled_op, list};
use crate::spelling::{UNKNOWN_OP, WRONG_TILE};
use crate::toolchain::Toolchain;
use nanoserde::{DeBin, SerBin};
use ukembed_host::Result;
use ukembed_host::process::End;
use ukembed_model::{Function, Shaped};

/// Comes last in each run. Its rejection shows that `iree-opt` got through all before it.
const NO_OP: &str = "ukembed.no_such_op";
/// The time that one run takes grows with the square of its parts.
const PARTS_TO_A_RUN: usize = 500;

/// Whether a data-tiled kernel's parameters are the tiles that its layout gives.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LayoutQuestion(String);

#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum TileFit {
    Fits,
    /// Each with IREE's words.
    Differs(String),
    Unanswered(String),
}

impl LayoutQuestion {
    /// `None` for a function that has no layout, or leaves the sizes of a tile open.
    pub fn about(function: &Function) -> Option<Self> {
        let layout = function.info.as_ref()?.layout.as_ref()?;
        if function.parameters.len() != layout.outer_loops().len() {
            return None;
        }
        let mut types = Vec::new();
        for (operand, outer) in layout.outer_loops().iter().enumerate() {
            let shape = function.parameter_shape(operand)?;
            let tile = shape.dims.get(outer.len()..).filter(|tile| !tile.contains(&None))?;
            let dims = [&vec![None; outer.len()], tile].concat();
            types.push(Shaped { dims, element: shape.element.clone() });
        }
        let parameters = types.iter().enumerate().map(|(i, shape)| format!("%operand{i}: {shape}"));
        let op = data_tiled_op(layout, &types, "").replace('\n', " ");
        Some(Self(format!("func.func @f({}) {{ {op} return }}", list(parameters))))
    }
}

impl AsRef<[u8]> for LayoutQuestion {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Toolchain {
    /// For each name, whether it is an op.
    pub fn knows_ops(&self, names: &[&str]) -> Result<Vec<bool>> {
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.contains('.')
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c))
        };
        // The custom form, because in generic form `llvm`, `rocdl` and others accept any name.
        let lines: Vec<_> =
            names.iter().map(|name| if is_name(name) { name } else { NO_OP }).collect();
        let errors = self.first_errors(&lines)?;
        Ok(errors.iter().map(|error| !error.as_deref().is_some_and(says_unknown_op)).collect())
    }

    pub fn fit_tiles(&self, questions: &[&LayoutQuestion]) -> Result<Vec<TileFit>> {
        let lines: Vec<_> = questions.iter().map(|question| question.0.as_str()).collect();
        let answer = |error: Option<String>| match error {
            None => TileFit::Fits,
            Some(text) if text.contains(WRONG_TILE) => TileFit::Differs(text),
            Some(text) => TileFit::Unanswered(text),
        };
        Ok(self.first_errors(&lines)?.into_iter().map(answer).collect())
    }

    /// Parses each line as a file of its own, and returns its first error.
    fn first_errors(&self, lines: &[&str]) -> Result<Vec<Option<String>>> {
        let mut all = Vec::new();
        for lines in lines.chunks(PARTS_TO_A_RUN) {
            let input = [lines, &[NO_OP]].concat().join("\n// -----\n");
            let flags = ["-", "--split-input-file", "--mlir-disable-threading"];
            let output = self.run("iree-opt", flags, input.into())?;
            let mut errors = vec![None; lines.len() + 1];
            for message in messages(&output.stderr).into_iter().filter(|message| message.is_error) {
                // Each part but the first has a marker's line before it.
                if let Some(error) = errors.get_mut(message.line.saturating_sub(1) / 2) {
                    error.get_or_insert(message.text);
                }
            }
            let last = errors.pop().flatten();
            if output.end != End::Exited(1) || !last.as_deref().is_some_and(says_unknown_op) {
                return Err(self.broken("iree-opt", &output));
            }
            all.extend(errors);
        }
        Ok(all)
    }
}

fn says_unknown_op(error: &str) -> bool {
    UNKNOWN_OP.iter().any(|words| error.contains(words))
}
