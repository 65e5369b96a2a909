//! The report of `verify`, with its `files` and its `coverage`.

use super::evidence::Evidence;
use super::finding::Finding;
use super::kernel::{Dispatch, Kernel};
use super::pattern::Pattern;
use serde::{Deserialize, Serialize};
use ukembed_catalog::Level;
use ukembed_verify::Verification;
use ukembed_verify::coverage::{self, Outcome, Status};

/// It stays the same while keys are only added.
pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: u64,
    pub passed: bool,
    #[serde(with = "level_name")]
    pub level: Level,
    pub iree: Option<String>,
    /// The files that it is about, unless that is all of them.
    pub only: Option<Vec<String>>,
    pub files: Vec<File>,
    pub diagnostics: Vec<Finding>,
    #[serde(default)]
    pub allowed: Vec<Finding>,
    #[serde(default)]
    pub kernels: Vec<Kernel>,
    /// With `--cost`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dispatches: Vec<Dispatch>,
    /// This and `patterns` are `None` in the reports of releases that did not have them.
    pub coverage: Option<Vec<Row>>,
    pub patterns: Option<Vec<Pattern>>,
}

impl Report {
    pub fn new(verification: &Verification, patterns: Vec<Pattern>) -> Self {
        Self {
            version: VERSION,
            passed: verification.passed(),
            level: verification.level,
            iree: verification.iree_release.clone(),
            only: verification.only.clone(),
            files: verification.files.iter().map(File::from).collect(),
            diagnostics: verification.diagnostics.iter().map(Finding::from).collect(),
            allowed: verification.allowed.iter().map(Finding::from).collect(),
            kernels: verification.figures.iter().map(Kernel::from).collect(),
            dispatches: verification.dispatch_costs.iter().map(Dispatch::from).collect(),
            coverage: Some(verification.rows.iter().map(Row::from).collect()),
            patterns: Some(patterns),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct File {
    pub path: String,
    #[serde(with = "StatusName")]
    pub status: Status,
    pub reason: Option<String>,
}

impl From<(&String, &Outcome)> for File {
    fn from((path, outcome): (&String, &Outcome)) -> Self {
        let reason = outcome.reason().map(String::from);
        Self { path: path.clone(), status: outcome.status(), reason }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pub pattern: Option<String>,
    /// The pattern's. Two files may have patterns of one name.
    pub file: Option<String>,
    pub kernel: Option<String>,
    pub target: Option<String>,
    pub probe: Option<String>,
    pub shapes: Vec<String>,
    pub workgroups: Option<Workgroups>,
    pub evidence: Option<Evidence>,
    pub proof_ended: Option<String>,
    pub inputs: Option<Inputs>,
    #[serde(with = "level_name")]
    pub reached: Level,
    #[serde(with = "StatusName")]
    pub status: Status,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Workgroups {
    pub run: u64,
    pub total: u64,
}

/// A limit that is left out is `None`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl From<&coverage::Row> for Row {
    fn from(row: &coverage::Row) -> Self {
        Self {
            pattern: row.pattern.as_ref().map(|pattern| pattern.name.clone()),
            file: row.pattern.as_ref().map(|pattern| pattern.file.clone()),
            kernel: row.kernel.as_ref().map(|kernel| kernel.name.clone()),
            target: row.target.as_ref().map(ToString::to_string),
            probe: row.probe.clone(),
            shapes: row.shapes.iter().map(ToString::to_string).collect(),
            workgroups: row.workgroups.map(|it| Workgroups { run: it.run, total: it.total }),
            evidence: row.evidence.as_ref().map(Evidence::from),
            proof_ended: row.evidence.as_ref().and_then(|it| Some(it.proof_ended()?.into())),
            inputs: row.inputs.map(|range| {
                let [min, max] = [range.min, range.max].map(|it| it.is_finite().then_some(it));
                Inputs { min, max }
            }),
            reached: row.reached,
            status: row.outcome.status(),
            reason: row.outcome.reason().map(String::from),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status", rename_all = "lowercase")]
enum StatusName {
    Passed,
    Unchecked,
    Failed,
}

mod level_name {
    use serde::{Deserialize, Deserializer, Serializer};
    use ukembed_catalog::Level;

    pub fn serialize<S: Serializer>(level: &Level, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(level.name())
    }

    /// A level that a later release adds counts as the highest.
    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Level, D::Error> {
        Ok(Level::named(&String::deserialize(from)?).unwrap_or(Level::Run))
    }
}
