//! The report of `match`. `docs/models.md` says what each key means.

use super::finding::Place;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Matches {
    pub version: u64,
    pub device: String,
    pub iree: String,
    pub ops: Vec<Op>,
    pub unused: Vec<String>,
    pub left_out: Vec<Miss>,
    pub multiplications: Multiplications,
}

#[derive(Serialize, Deserialize)]
pub struct Op {
    pub dispatch: String,
    pub op: String,
    pub place: Option<Place>,
    pub calls: Vec<Option<Place>>,
    pub shapes: Vec<String>,
    /// The same, as the text shows them.
    #[serde(skip)]
    pub short_shapes: Vec<String>,
    /// What it computes at each point, in one line. `None` if it has no region.
    pub body: Option<String>,
    /// In one launch. `None` if a size is dynamic.
    pub multiplications: Option<u64>,
    #[serde(flatten)]
    pub choice: Choice,
    pub misses: Vec<Miss>,
    pub disagreement: Option<String>,
    pub built_in: Option<BuiltIn>,
    #[serde(default)]
    pub fused: Vec<Fused>,
}

/// Another op of a main op's dispatch, which no pattern took.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fused {
    pub op: String,
    pub shapes: Vec<String>,
    #[serde(skip)]
    pub short_shapes: Vec<String>,
    pub body: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub pattern: Option<String>,
    pub kernel: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Miss {
    pub pattern: String,
    pub reason: String,
}

/// What an IREE that was built with the patterns does, where that is not known to be the same.
#[derive(Serialize, Deserialize)]
pub struct BuiltIn {
    #[serde(flatten)]
    pub choice: Choice,
    pub unknown: Option<String>,
}

/// Each launch of an op counts once. An op with a dynamic size has no number, and is counted apart.
#[derive(Default, Serialize, Deserialize)]
pub struct Multiplications {
    pub total: u64,
    pub by_kernels: u64,
    /// Those of ops that a pattern configures, and gives no kernel.
    pub configured: u64,
    pub dynamic_ops: usize,
}
