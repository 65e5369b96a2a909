//! A report's figures and coverage, in columns.

use crate::schema::Evidence;
use std::ops::Range;
use ukembed_catalog::Figure;
use ukembed_diagnostics::join;
use ukembed_host::printable;
use ukembed_verify::coverage::{Figures, Item, Row};

/// What stands in a cell that has no value.
const NONE: &str = "-";

/// What the kernels use. Empty below the `lower` level.
pub fn figures_table(figures: &[Figures]) -> String {
    let heading =
        ["kernel", "target", "VGPRs", "SGPRs", "spills", "scratch", "LDS", "matrix instructions"];
    columns(heading, figures.iter().map(figures_row).collect(), 2..7)
}

/// One line for each pattern, target and probe. Empty at the `lit` level.
pub fn coverage_table(rows: &[Row]) -> String {
    let heading = [
        "pattern",
        "kernel",
        "target",
        "probe",
        "reached",
        "status",
        "evidence",
        "workgroups",
        "shapes",
        "reason",
    ];
    columns(heading, rows.iter().map(coverage_row).collect(), 0..0)
}

fn figures_row(figures: &Figures) -> [String; 8] {
    let Figures { kernel, target, usage, measured_probes, probes, .. } = figures;
    let mut last =
        join(usage.matrix_instructions.iter().map(|(name, count)| format!("{count} {name}")));
    if measured_probes < probes {
        last += &format!(" (from {measured_probes} of {probes} probes)");
    }
    // A figure has a worst case only if cases differ in it, so these two are then above 0.
    for (figure, case) in &figures.worst_cases {
        if matches!(figure, Figure::Spills | Figure::Scratch) {
            last += &format!(" (most {} in {case})", figure.key());
        }
    }
    [
        kernel.name.clone(),
        target.to_string(),
        usage.vector_registers.to_string(),
        usage.scalar_registers.to_string(),
        usage.spills.to_string(),
        usage.scratch.to_string(),
        usage.workgroup_memory.to_string(),
        last.trim_start().into(),
    ]
}

fn coverage_row(row: &Row) -> [String; 10] {
    let name = |item: &Option<Item>| item.as_ref().map_or(NONE, |item| &item.name).to_owned();
    // JSON has the whole types, which would make these lines too long.
    let mut shapes = join(row.shapes.iter().map(|shape| shape.sizes_and_element()));
    shapes.extend(row.inputs.map(|range| format!(", with inputs {range}")));
    let reason = row.outcome.reason().and_then(|reason| reason.lines().next());
    let unproved =
        row.evidence.as_ref().and_then(|it| Some(format!("not proved: {}", it.proof_ended()?)));
    [
        name(&row.pattern),
        name(&row.kernel),
        row.target.as_ref().map_or(NONE.into(), ToString::to_string),
        row.probe.clone().unwrap_or(NONE.into()),
        row.reached.to_string(),
        row.outcome.status().name().into(),
        row.evidence.as_ref().map_or(NONE, |it| Evidence::from(it).name()).into(),
        row.workgroups.map_or(NONE.into(), |it| format!("{}/{}", it.run, it.total)),
        if shapes.is_empty() { NONE.into() } else { shapes },
        reason.or(unproved.as_deref()).unwrap_or_default().into(),
    ]
}

/// The columns in `numbers` are aligned on the right. With no rows there is no table.
pub(super) fn columns<const N: usize>(
    heading: [&str; N],
    mut rows: Vec<[String; N]>,
    numbers: Range<usize>,
) -> String {
    if rows.is_empty() {
        return String::new();
    }
    for cell in rows.iter_mut().flatten() {
        *cell = printable(cell).replace(['\t', '\n'], " ");
    }
    rows.insert(0, heading.map(String::from));
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let mut table = String::new();
    for row in &rows {
        let mut line = String::new();
        for (column, (text, width)) in row.iter().zip(widths).enumerate() {
            let padding = " ".repeat(width - text.chars().count());
            let (before, after) =
                if numbers.contains(&column) { (&*padding, "") } else { ("", &*padding) };
            line.extend([before, text, after, "  "]);
        }
        table.extend([line.trim_end(), "\n"]);
    }
    table
}
