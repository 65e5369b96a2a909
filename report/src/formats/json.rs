//! A report as JSON.

use super::cost_json;
use crate::Report;
use crate::admitted::Admitted;
use serde_json::{Value, json};
use ukembed_diagnostics::{Diagnostic, Place, Target};
use ukembed_model::Extent;
use ukembed_verify::coverage::{Figures, Outcome, Row};

impl Report {
    pub fn to_json(&self) -> String {
        let file = |(path, outcome): (&String, &Outcome)| json!({ "path": path, "status": outcome.status().name() });
        let report = json!({
            "version": 1,
            "passed": self.passed(),
            "level": self.level.name(),
            "iree": self.iree_release,
            "files": self.files.iter().map(file).collect::<Value>(),
            "diagnostics": self.diagnostics.iter().map(diagnostic).collect::<Value>(),
            "allowed": self.allowed.iter().map(diagnostic).collect::<Value>(),
            "kernels": self.figures.iter().map(kernel).collect::<Value>(),
            "coverage": self.rows.iter().map(row).collect::<Value>(),
            "patterns": self.patterns.iter().map(pattern).collect::<Value>(),
            "only": self.only,
        });
        format!("{report:#}\n")
    }
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let related = |(at, label): &(Place, String)| json!({ "place": place(at), "message": label });
    json!({
        "severity": diagnostic.severity.name(),
        "rule": diagnostic.rule.id(),
        "message": diagnostic.message,
        "place": diagnostic.place.as_ref().map(place),
        "subject": diagnostic.subject,
        "targets": diagnostic.targets.iter().map(Target::as_str).collect::<Value>(),
        "related": diagnostic.related.iter().map(related).collect::<Value>(),
        "notes": diagnostic.notes,
        "help": diagnostic.help,
    })
}

fn place(place: &Place) -> Value {
    let known = |number: usize| (number != 0).then_some(number);
    json!({ "path": place.source.path, "line": known(place.line), "column": known(place.column) })
}

fn row(row: &Row) -> Value {
    json!({
        "pattern": row.pattern.as_ref().map(|pattern| &pattern.name),
        "kernel": row.kernel.as_ref().map(|kernel| &kernel.name),
        "target": row.target.as_ref().map(Target::as_str),
        "probe": row.probe,
        "shapes": row.shapes.iter().map(ToString::to_string).collect::<Value>(),
        "reached": row.reached.name(),
        "status": row.outcome.status().name(),
        "reason": row.outcome.reason(),
    })
}

fn pattern(admitted: &Admitted) -> Value {
    let size = |(name, extent): &(String, Extent)| json!({ "name": name, "multiple": extent.multiple, "min": extent.min, "max": extent.max });
    json!({
        "pattern": admitted.pattern,
        "file": admitted.file,
        "targets": admitted.targets.iter().map(Target::as_str).collect::<Value>(),
        "benefit": admitted.benefit,
        "sizes": admitted.sizes.iter().map(size).collect::<Value>(),
        "conditions": admitted.conditions,
        "sets": admitted.sets,
    })
}

fn kernel(figures: &Figures) -> Value {
    let Figures { kernel, pattern, target, usage, cost, measured_probes, probes, .. } = figures;
    let mut item = json!({
        "kernel": kernel.name,
        "file": kernel.file,
        "pattern": pattern,
        "target": target.as_str(),
        "probes": probes,
        "measured_probes": measured_probes,
        "vector_registers": usage.vector_registers,
        "scalar_registers": usage.scalar_registers,
        "spills": usage.spills,
        "scratch": usage.scratch,
        "workgroup_memory": usage.workgroup_memory,
        "matrix_instructions": usage.matrix_instructions,
    });
    cost_json::add_keys(&mut item, cost);
    item
}
