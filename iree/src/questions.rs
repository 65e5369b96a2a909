//! Questions that `iree-opt` answers by accepting or rejecting a line, many to a process.

use crate::messages::messages;
use crate::spelling::{NO_THREADS_FLAG, SPLIT_INPUT_FLAG, UNKNOWN_OP, WRONG_TILE};
use crate::toolchain::Toolchain;
use nanoserde::{DeBin, SerBin};
use ukembed_host::Result;
use ukembed_host::process::End;

/// Comes last in each run. Its rejection shows that `iree-opt` got through all before it.
const NO_OP: &str = "ukembed.no_such_op";
/// The time that one run takes grows with the square of its parts.
const PARTS_TO_A_RUN: usize = 500;

/// One line of MLIR.
#[derive(Clone, Debug)]
pub struct Question(pub String);

/// What `iree-opt` said of a question.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Reply {
    first_error: Option<String>,
}

#[derive(Clone, Debug)]
pub enum TileFit {
    Fits,
    /// Each with IREE's words.
    Differs(String),
    Unanswered(String),
}

impl Question {
    /// Whether there is an op of this name.
    pub fn op(name: &str) -> Self {
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.contains('.')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._$".contains(c));
        // The custom form, because in generic form `llvm`, `rocdl` and others accept any name.
        Self(if is_name { name } else { NO_OP }.into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Reply {
    /// For [`Question::op`].
    pub fn op_exists(&self) -> bool {
        let says_unknown = |error: &String| UNKNOWN_OP.iter().any(|words| error.contains(words));
        !self.first_error.as_ref().is_some_and(says_unknown)
    }

    /// For a question about a kernel's layout.
    pub fn tile_fit(&self) -> TileFit {
        match self.first_error.clone() {
            None => TileFit::Fits,
            Some(text) if text.contains(WRONG_TILE) => TileFit::Differs(text),
            Some(text) => TileFit::Unanswered(text),
        }
    }
}

impl Toolchain {
    /// Parses each question as a file of its own.
    pub fn ask(&self, questions: &[&Question]) -> Result<Vec<Reply>> {
        let mut all = Vec::new();
        for questions in questions.chunks(PARTS_TO_A_RUN) {
            let lines: Vec<_> =
                questions.iter().map(|question| &*question.0).chain([NO_OP]).collect();
            let flags = ["-", SPLIT_INPUT_FLAG, NO_THREADS_FLAG];
            let output = self.run("iree-opt", flags, lines.join("\n// -----\n").into())?;
            let mut replies = vec![Reply { first_error: None }; lines.len()];
            for message in messages(&output.stderr).into_iter().filter(|message| message.is_error) {
                // Each part but the first has a marker's line before it.
                if let Some(reply) = replies.get_mut(message.line.saturating_sub(1) / 2) {
                    reply.first_error.get_or_insert(message.text);
                }
            }
            if output.end != End::Exited(1) || replies.pop().is_none_or(|last| last.op_exists()) {
                return Err(self.broken("iree-opt", &output));
            }
            all.extend(replies);
        }
        Ok(all)
    }
}
