//! An item of `kernels` or of `dispatches`. A cost that was not measured, or has no published rule, has no key.

use super::evidence::Evidence;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use ukembed_catalog::Figure;
use ukembed_verify::cost::{self, Occupancy};
use ukembed_verify::coverage::{DispatchCost, Figures};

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
    /// What `diff` compares of all that `lower` measures.
    pub(crate) fn figures(&self) -> Vec<Measured> {
        let lower = |name, value: u64| measured(name, Some(value));
        vec![
            lower("vector registers", self.vector_registers),
            lower("scalar registers", self.scalar_registers),
            lower("spills", self.spills),
            lower("scratch", self.scratch),
            lower("workgroup memory", self.workgroup_memory),
        ]
    }
}

/// A figure's name and its value.
pub(crate) type Measured = (&'static str, Option<f64>);

fn measured(name: &'static str, value: Option<u64>) -> Measured {
    (name, value.map(|value| value as f64))
}

/// An item of `dispatches`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Dispatch {
    pub dispatch: String,
    pub pattern: String,
    pub kernel: Option<String>,
    pub target: String,
    #[serde(flatten)]
    pub counts: Counts,
    pub cost: Option<Explanation>,
}

impl From<&DispatchCost> for Dispatch {
    fn from(DispatchCost { dispatch, pattern, kernel, target, cost }: &DispatchCost) -> Self {
        Self {
            dispatch: dispatch.clone(),
            pattern: pattern.name.clone(),
            kernel: kernel.as_ref().map(|(kernel, _)| kernel.name.clone()),
            target: target.to_string(),
            counts: Counts::new(cost.occupancy.as_ref(), cost.counts.as_ref()),
            cost: cost.explanation.as_deref().map(Explanation::from),
        }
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
    /// By the bytes that each lane takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loads: Option<BTreeMap<String, u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_writes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barriers: Option<u64>,
    #[serde(flatten)]
    pub accesses: Accesses,
}

impl Counts {
    /// What `diff` compares of all that `run` measures.
    pub(crate) fn figures(&self) -> Vec<Measured> {
        vec![
            measured("occupancy", self.occupancy),
            ("bank conflicts", self.accesses.bank_conflicts),
            measured("uncounted reads", self.accesses.uncounted_reads),
            ("load efficiency", self.accesses.load_efficiency),
            measured("matrix instructions run", self.matrix_instructions_run),
            measured("bytes loaded", self.bytes_loaded),
            measured("workgroups", self.workgroups),
        ]
    }

    /// Those that a report has only if it has `loads`.
    pub(crate) fn instruction_figures(&self) -> Vec<Measured> {
        vec![
            measured("workgroup memory writes", self.workgroup_writes),
            measured("waits", self.waits),
            measured("barriers", self.barriers),
        ]
    }

    fn new(occupancy: Option<&Occupancy>, counts: Option<&cost::Counts>) -> Self {
        Self {
            occupancy: occupancy.map(|occupancy| occupancy.waves.into()),
            occupancy_limits: occupancy.map(|occupancy| occupancy.limits.clone()),
            workgroups: counts.map(|counts| counts.workgroups),
            matrix_instructions_run: counts.map(|counts| counts.matrix_instructions),
            bytes_loaded: counts.map(|counts| counts.bytes_loaded),
            loads: counts.map(|it| {
                it.loads.iter().map(|(bytes, count)| (bytes.to_string(), *count)).collect()
            }),
            workgroup_writes: counts.map(|counts| counts.workgroup_writes),
            waits: counts.map(|counts| counts.waits),
            barriers: counts.map(|counts| counts.barriers),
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
