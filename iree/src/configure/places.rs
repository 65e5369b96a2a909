//! Where in a model its ops come from.

use std::fmt;
use ukembed_model::ir::{Op, Text};

/// A place in whatever file the model's locations name, which may be the source that it was exported from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelPlace {
    pub path: String,
    pub line: usize,
    pub column: usize,
}

impl ModelPlace {
    /// The first `"file":line:column` in its location. That is the innermost of a chain of calls.
    pub fn of(op: &Op<'_>) -> Option<Self> {
        // MLIR prints a quote within a string as `\22`, so every second part is a string.
        let parts: Vec<_> = op.location.0.split('"').collect();
        parts.get(1..)?.chunks_exact(2).find_map(|pair| Self::read(pair[0], pair[1]))
    }

    fn read(path: &str, after: &str) -> Option<Self> {
        let mut numbers = after.strip_prefix(':')?.split(|c: char| !c.is_ascii_digit());
        Some(Self {
            path: Text(&format!("\"{path}\"")).string()?,
            line: numbers.next()?.parse().ok()?,
            column: numbers.next().and_then(|column| column.parse().ok()).unwrap_or(0),
        })
    }
}

impl fmt::Display for ModelPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path, self.line, self.column)
    }
}
