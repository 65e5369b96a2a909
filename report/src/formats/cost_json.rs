//! A kernel's cost in JSON. A figure that was not measured, or has no rule, has no key.

use serde_json::{Value, json};
use ukembed_verify::cost::{
    Accesses, BetterRows, Cost, Counts, Explanation, Line, Occupancy, Ordinary,
};

pub(super) fn add_keys(item: &mut Value, cost: &Cost) {
    add_figures(item, cost.occupancy.as_ref(), cost.counts.as_ref());
    if let Some(explanation) = &cost.explanation {
        item["cost"] = explained(explanation);
    }
}

fn add_figures(item: &mut Value, occupancy: Option<&Occupancy>, counts: Option<&Counts>) {
    if let Some(occupancy) = occupancy {
        item["occupancy"] = occupancy.waves.into();
        item["occupancy_limits"] = occupancy.limits.clone().into();
    }
    if let Some(counts) = counts {
        item["workgroups"] = counts.workgroups.into();
        item["matrix_instructions_run"] = counts.matrix_instructions.into();
        item["bytes_loaded"] = counts.bytes_loaded.into();
        add_accesses(item, &counts.accesses);
    }
}

fn add_accesses(item: &mut Value, accesses: &Accesses) {
    if let Some(conflicts) = accesses.bank_conflicts {
        item["bank_conflicts"] = conflicts.into();
    }
    if accesses.uncounted_reads > 0 {
        item["uncounted_reads"] = accesses.uncounted_reads.into();
    }
    if let Some(efficiency) = accesses.load_efficiency {
        item["load_efficiency"] = efficiency.into();
    }
}

fn explained(explanation: &Explanation) -> Value {
    let mut ordinary = json!({});
    match &explanation.ordinary {
        Ordinary::Counted { occupancy, counts } => {
            add_figures(&mut ordinary, occupancy.as_ref(), Some(counts));
        }
        Ordinary::NotCounted { why } => ordinary["reason"] = why.as_str().into(),
    }
    json!({
        "shapes": explanation.shapes,
        "lines": explanation.lines.iter().map(line).collect::<Value>(),
        "better_rows": explanation.better_rows.iter().map(better_rows).collect::<Value>(),
        "ordinary": ordinary,
    })
}

fn line(Line { at, accesses }: &Line) -> Value {
    let mut item = json!({ "line": at.map(|at| at.line), "column": at.map(|at| at.column) });
    add_accesses(&mut item, accesses);
    item
}

fn better_rows(rows: &BetterRows) -> Value {
    json!({
        "line": rows.allocation.line,
        "column": rows.allocation.column,
        "length": rows.length,
        "better_length": rows.better_length,
    })
}
