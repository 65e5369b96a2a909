//! A report as JSON.

use crate::Report;
use crate::report::{KernelUsage, Verdict};
use serde_json::{Value, json};
use ukembed_catalog::{Diagnostic, Place, Target};

impl Report {
    pub fn to_json(&self) -> String {
        let file = |(path, verdict)| {
            let status = match verdict {
                Verdict::Passed => "passed",
                Verdict::Failed => "failed",
                Verdict::Unchecked => "unchecked",
            };
            json!({ "path": path, "status": status })
        };
        let report = json!({
            "version": 1,
            "passed": self.passed(),
            "level": self.level.name(),
            "iree": self.iree_release,
            "files": self.verdicts().map(file).collect::<Value>(),
            "diagnostics": self.diagnostics.iter().map(diagnostic).collect::<Value>(),
            "allowed": self.allowed.iter().map(diagnostic).collect::<Value>(),
            "kernels": self.kernels.iter().map(kernel).collect::<Value>(),
        });
        format!("{report:#}\n")
    }
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let related = |(at, label): &(Place, String)| json!({ "place": place(at), "message": label });
    json!({
        "severity": diagnostic.severity.name(),
        "rule": diagnostic.rule,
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

fn kernel(KernelUsage { kernel, file, pattern, target, usage }: &KernelUsage) -> Value {
    json!({
        "kernel": kernel,
        "file": file,
        "pattern": pattern,
        "target": target.as_str(),
        "vector_registers": usage.vector_registers,
        "scalar_registers": usage.scalar_registers,
        "spills": usage.spills,
        "scratch": usage.scratch,
        "workgroup_memory": usage.workgroup_memory,
        "matrix_instructions": usage.matrix_instructions,
    })
}
