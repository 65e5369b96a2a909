//! What each kernel costs, beside IREE's ordinary code, with the lines that are to blame.

use super::tables::columns;
use std::sync::Arc;
use ukembed_diagnostics::{Place, Source, join, plural};
use ukembed_host::printable;
use ukembed_iree::spelling::NO_PADDING;
use ukembed_model::ir::Loc;
use ukembed_verify::Verification;
use ukembed_verify::cost::{
    Accesses, Cost, Counts, Explanation, Line, Occupancy, Ordinary, rounded,
};
use ukembed_verify::coverage::{DispatchCost, Figures};

const NO_RULE: &str = "no published rule";
const LABELS: [&str; 10] = [
    "occupancy",
    "bank conflicts",
    "load efficiency",
    "matrix instructions run",
    "bytes loaded",
    "loads",
    "workgroup memory writes",
    "waits",
    "barriers",
    "workgroups",
];

/// A paragraph for each kernel and target, and then one for each dispatch of a program.
pub fn cost_text(verification: &Verification) -> String {
    let dispatches = &verification.dispatch_costs;
    let probe = |cost: &Cost| cost.explanation.as_ref().map(|it| it.probe.clone());
    let mut paragraphs = Vec::new();
    for Figures { kernel, target, cost, source, .. } in &verification.figures {
        // A kernel with no probes is counted on a dispatch.
        if !dispatches.iter().any(|it| probe(&it.cost) == probe(cost)) {
            paragraphs.push(paragraph(&format!("{} on {target}", kernel.name), cost, Some(source)));
        }
    }
    for DispatchCost { pattern, kernel, target, cost, .. } in dispatches {
        let name = kernel.as_ref().map_or(&pattern.name, |(kernel, _)| &kernel.name);
        paragraphs.push(paragraph(
            &format!("{name} on {target}"),
            cost,
            kernel.as_ref().map(|it| &it.1),
        ));
    }
    printable(&paragraphs.join("\n"))
}

/// `source` is the kernel's file, if there is a kernel.
fn paragraph(title: &str, cost: &Cost, source: Option<&Arc<Source>>) -> String {
    let (Some(counts), Some(explanation)) = (&cost.counts, &cost.explanation) else {
        let occupancy = cost.occupancy.as_ref().map(|it| format!("  occupancy  {}\n", waves(it)));
        let why = "was not run to its end, so its loads are not counted";
        return format!("{title} {why}\n{}", occupancy.unwrap_or_default());
    };
    let (ordinary, remark) = match &explanation.ordinary {
        Ordinary::Counted { occupancy, counts } => (cells(occupancy.as_ref(), counts), None),
        Ordinary::NotCounted { why } => (LABELS.map(|_| "-".into()), Some(why)),
    };
    let remark = remark.map(|why| format!("IREE's ordinary code is not counted: {why}"));
    let own = cells(cost.occupancy.as_ref(), counts);
    let mut rows = Vec::new();
    for ((label, own), ordinary) in LABELS.into_iter().zip(own).zip(ordinary) {
        rows.push([label.into(), own, ordinary]);
    }
    let table = columns(
        [
            "",
            if source.is_some() { "the kernel" } else { "the configuration" },
            "IREE's ordinary code",
        ],
        rows,
        0..0,
    );
    let mut text = format!("{title}, for {} ({})\n", explanation.probe, join(&explanation.shapes));
    let blame = source.map(|source| blame(source, counts, explanation)).unwrap_or_default();
    for line in table.lines().map(String::from).chain(remark).chain(blame) {
        text += &format!("  {line}\n");
    }
    text
}

/// One for each of the labels.
fn cells(occupancy: Option<&Occupancy>, counts: &Counts) -> [String; LABELS.len()] {
    let accesses = &counts.accesses;
    let conflicts = match (accesses.bank_conflicts, accesses.uncounted_reads) {
        (None, 0) => NO_RULE.into(),
        (None, _) => "its reads are not counted".into(),
        (Some(conflicts), 0) => conflicts_cell(conflicts),
        (Some(conflicts), _) => conflicts_cell(conflicts) + ", with some reads not counted",
    };
    [
        occupancy.map_or(NO_RULE.into(), waves),
        conflicts,
        accesses.load_efficiency.map_or(NO_RULE.into(), percent),
        counts.matrix_instructions.to_string(),
        counts.bytes_loaded.to_string(),
        if counts.loads.is_empty() {
            "0".into()
        } else {
            join(counts.loads.iter().rev().map(loads))
        },
        counts.workgroup_writes.to_string(),
        counts.waits.to_string(),
        counts.barriers.to_string(),
        counts.workgroups.to_string(),
    ]
}

fn loads((bytes, count): &(u64, u64)) -> String {
    format!("{count} of {}", plural(*bytes as usize, "byte"))
}

fn waves(Occupancy { waves, most_waves, limits }: &Occupancy) -> String {
    let text = format!("{waves} of {most_waves} waves");
    if limits.is_empty() { text } else { format!("{text}, limited by {}", limits.join(" and ")) }
}

fn conflicts_cell(conflicts: f64) -> String {
    if conflicts > 0.0 && conflicts.fract() == 0.0 {
        format!("{} ({})", rounded(conflicts), ways(conflicts))
    } else {
        rounded(conflicts).to_string()
    }
}

fn ways(conflicts: f64) -> String {
    let average = if conflicts.fract() == 0.0 { "" } else { " on average" };
    format!("{}-way{average}", rounded(conflicts + 1.0))
}

/// Rounded down, so that only a perfect load shows as 100%.
fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1000.0).floor() / 10.0)
}

fn blame(source: &Arc<Source>, counts: &Counts, explanation: &Explanation) -> Vec<String> {
    let place = |at: Loc| Place::new(source, at.line, at.column).to_string();
    let mut lines = Vec::new();
    for Line { at, accesses } in &explanation.lines {
        let place = at.map_or("code with no line in the kernel".into(), place);
        lines.extend(remarks(accesses).into_iter().map(|remark| format!("{place}: {remark}")));
    }
    for rows in &explanation.better_rows {
        let change = format!("{} elements, in place of {}", rows.better_length, rows.length);
        let place = place(rows.allocation);
        lines.push(format!("{place}: rows of {change}, would have no conflicts"));
    }
    let conflicts = counts.accesses.bank_conflicts;
    if explanation.is_padded_by_iree && conflicts.is_some_and(|conflicts| conflicts > 0.0) {
        lines.push(format!(
            "IREE has padded the rows itself: `{NO_PADDING} = true` in the pattern stops that"
        ));
    }
    lines
}

fn remarks(accesses: &Accesses) -> Vec<String> {
    let mut remarks = Vec::new();
    if let Some(conflicts) = accesses.bank_conflicts.filter(|conflicts| *conflicts > 0.0) {
        remarks.push(format!("reads have bank conflicts, {}", ways(conflicts)));
    }
    if accesses.uncounted_reads > 0 {
        let reads = plural(accesses.uncounted_reads as usize, "read");
        remarks.push(format!("not counted: {reads} of a width or alignment with {NO_RULE}"));
    }
    if let Some(efficiency) = accesses.load_efficiency.filter(|efficiency| *efficiency < 1.0) {
        remarks
            .push(format!("loads use {} of the cache lines that they touch", percent(efficiency)));
    }
    remarks
}
