//! An item of `kernels`. A cost that was not measured, or has no published rule, has no key.

use super::evidence::Evidence;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use ukembed_catalog::{Figure, Level};
use ukembed_verify::cost::{self, Occupancy};
use ukembed_verify::coverage::Figures;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Kernel {
    pub kernel: String,
    pub file: String,
    pub pattern: Option<String>,
    pub target: String,
    pub probes: usize,
    pub measured_probes: usize,
    /// At `run`.
    pub evidence: Option<Evidence>,
    pub vector_registers: u64,
    pub scalar_registers: u64,
    pub spills: u64,
    pub scratch: u64,
    pub workgroup_memory: u64,
    pub matrix_instructions: BTreeMap<String, u64>,
    /// By the key of a figure that is not the same in all cases, the case that has its worst value.
    pub worst: BTreeMap<String, String>,
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Explanation>,
}

impl From<&Figures> for Kernel {
    fn from(figures: &Figures) -> Self {
        let Figures { usage, cost, .. } = figures;
        let worst =
            |(figure, case): &(Figure, String)| (figure.key().replace('-', "_"), case.clone());
        Self {
            kernel: figures.kernel.name.clone(),
            file: figures.kernel.file.clone(),
            pattern: figures.pattern.clone(),
            target: figures.target.to_string(),
            probes: figures.probes,
            measured_probes: figures.measured_probes,
            evidence: figures.is_proved.map(Evidence::of),
            vector_registers: usage.vector_registers,
            scalar_registers: usage.scalar_registers,
            spills: usage.spills,
            scratch: usage.scratch,
            workgroup_memory: usage.workgroup_memory,
            matrix_instructions: usage.matrix_instructions.clone(),
            worst: figures.worst_cases.iter().map(worst).collect(),
            counts: Counts::new(cost.occupancy.as_ref(), cost.counts.as_ref()),
            cost: cost.explanation.as_deref().map(Explanation::from),
        }
    }
}

impl Kernel {
    /// What `diff` compares: each figure's name, the level that measures it, and its value.
    pub(crate) fn figures(&self) -> [(&'static str, Level, Option<f64>); 12] {
        let Counts { accesses, .. } = &self.counts;
        let lower = |name, value: u64| (name, Level::Lower, Some(value as f64));
        let run = |name, value: Option<u64>| (name, Level::Run, value.map(|value| value as f64));
        [
            lower("vector registers", self.vector_registers),
            lower("scalar registers", self.scalar_registers),
            lower("spills", self.spills),
            lower("scratch", self.scratch),
            lower("workgroup memory", self.workgroup_memory),
            run("occupancy", self.counts.occupancy),
            ("bank conflicts", Level::Run, accesses.bank_conflicts),
            run("uncounted reads", accesses.uncounted_reads),
            ("load efficiency", Level::Run, accesses.load_efficiency),
            run("matrix instructions run", self.counts.matrix_instructions_run),
            run("bytes loaded", self.counts.bytes_loaded),
            run("workgroups", self.counts.workgroups),
        ]
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occupancy_limits: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroups: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix_instructions_run: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_loaded: Option<u64>,
    #[serde(flatten)]
    pub accesses: Accesses,
}

impl Counts {
    fn new(occupancy: Option<&Occupancy>, counts: Option<&cost::Counts>) -> Self {
        Self {
            occupancy: occupancy.map(|occupancy| occupancy.waves.into()),
            occupancy_limits: occupancy.map(|occupancy| occupancy.limits.clone()),
            workgroups: counts.map(|counts| counts.workgroups),
            matrix_instructions_run: counts.map(|counts| counts.matrix_instructions),
            bytes_loaded: counts.map(|counts| counts.bytes_loaded),
            accesses: counts.map(|counts| Accesses::from(&counts.accesses)).unwrap_or_default(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Accesses {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bank_conflicts: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncounted_reads: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_efficiency: Option<f64>,
}

impl From<&cost::Accesses> for Accesses {
    fn from(accesses: &cost::Accesses) -> Self {
        Self {
            bank_conflicts: accesses.bank_conflicts,
            uncounted_reads: Some(accesses.uncounted_reads).filter(|reads| *reads > 0),
            load_efficiency: accesses.load_efficiency,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Explanation {
    pub shapes: Vec<String>,
    pub lines: Vec<Line>,
    pub better_rows: Vec<BetterRows>,
    pub ordinary: Ordinary,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub line: Option<usize>,
    pub column: Option<usize>,
    #[serde(flatten)]
    pub accesses: Accesses,
}

#[derive(Serialize, Deserialize)]
pub struct BetterRows {
    pub line: usize,
    pub column: usize,
    pub length: u64,
    pub better_length: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Ordinary {
    NotCounted { reason: String },
    Counted(Counts),
}

impl From<&cost::Explanation> for Explanation {
    fn from(explanation: &cost::Explanation) -> Self {
        let line = |cost::Line { at, accesses }: &cost::Line| Line {
            line: at.map(|at| at.line),
            column: at.map(|at| at.column),
            accesses: accesses.into(),
        };
        let better_rows = |rows: &cost::BetterRows| BetterRows {
            line: rows.allocation.line,
            column: rows.allocation.column,
            length: rows.length,
            better_length: rows.better_length,
        };
        Self {
            shapes: explanation.shapes.clone(),
            lines: explanation.lines.iter().map(line).collect(),
            better_rows: explanation.better_rows.iter().map(better_rows).collect(),
            ordinary: match &explanation.ordinary {
                cost::Ordinary::Counted { occupancy, counts } => {
                    Ordinary::Counted(Counts::new(occupancy.as_ref(), Some(counts)))
                }
                cost::Ordinary::NotCounted { why } => Ordinary::NotCounted { reason: why.clone() },
            },
        }
    }
}
