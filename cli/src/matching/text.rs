//! The result of `match`, for a reader.

use super::matches::Matches;
use ukembed_diagnostics::{join, plural};
use ukembed_report::schema::Place;
use ukembed_report::schema::matches::{self as schema, BuiltIn, Choice, Op};

impl Matches {
    pub fn to_text(&self) -> String {
        let mut paragraphs: Vec<_> = self.report.ops.iter().map(op_paragraph).collect();
        if !self.has_patterns {
            paragraphs.push(format!("The catalog has no pattern for {}.\n", self.report.device));
        } else if !self.unused_lines.is_empty() {
            paragraphs.push(format!("Took no op:\n{}\n", self.unused_lines.join("\n")));
        }
        paragraphs.push(summary(&self.report));
        paragraphs.join("\n")
    }
}

fn summary(schema::Matches { device, ops, multiplications: sums, .. }: &schema::Matches) -> String {
    let count = |has: fn(&Op) -> bool| ops.iter().filter(|op| has(op)).count();
    let share = |part| match sums.total {
        0 => String::new(),
        total => format!(", and {} of the multiplications", percent(part, total)),
    };
    let served = count(|op| op.choice.kernel.is_some());
    let all = plural(ops.len(), "op");
    let mut text =
        format!("Kernels serve {served} of {all} on {device}{}.\n", share(sums.by_kernels));
    let configured = count(|op| op.choice.pattern.is_some()) - served;
    if configured > 0 {
        let ops = plural(configured, "op");
        text += &format!("Patterns with no kernel configure {ops}{}.\n", share(sums.configured));
    }
    if sums.dynamic_ops > 0 {
        text += &format!(
            "Not counted: the multiplications of {} with a dynamic size, of which kernels serve {}.\n",
            plural(sums.dynamic_ops, "op"),
            count(|op| op.multiplications.is_none() && op.choice.kernel.is_some())
        );
    }
    let disagreements = count(|op| op.disagreement.is_some());
    if disagreements > 0 {
        text += &format!(
            "ukembed's model disagrees with IREE on {}. What is shown is IREE's choice.\n",
            plural(disagreements, "op")
        );
    }
    text
}

fn op_paragraph(op: &Op) -> String {
    let mut title = op.dispatch.clone();
    if let Some(Place { path, line: Some(line), column: Some(column), .. }) = &op.place {
        title = format!("{path}:{line}:{column}: {title}");
    }
    if op.calls.len() > 1 {
        title += &format!(", launched from {} places", op.calls.len());
    }
    let mut lines = vec![title, format!("{} on {}", op.op, join(&op.short_shapes))];
    lines.extend(op.body.iter().map(|body| format!("body: {body}")));
    if op.misses.is_empty() {
        lines.push(format!("gets {}", outcome(&op.choice)));
    }
    lines.extend(op.misses.iter().map(|miss| format!("miss: {}", miss.reason)));
    lines.extend(op.disagreement.iter().map(|how| format!("disagreement: {how}")));
    let built_in = "in an IREE built with the patterns";
    lines.extend(op.built_in.iter().map(|BuiltIn { choice, unknown }| match unknown {
        None => format!("{built_in}, it would get {}", outcome(choice)),
        Some(why) => format!("what it would get {built_in} is not known: {why}"),
    }));
    for fused in &op.fused {
        lines.push(format!("fused with {} on {}", fused.op, join(&fused.short_shapes)));
        lines.extend(fused.body.iter().map(|body| format!("  body: {body}")));
    }
    lines.join("\n  ") + "\n"
}

fn outcome(choice: &Choice) -> String {
    match (&choice.pattern, &choice.kernel) {
        (Some(pattern), Some(kernel)) => format!("the kernel {kernel}, by {pattern}"),
        (Some(pattern), None) => format!("no kernel, and is configured by {pattern}"),
        (None, _) => "no pattern".into(),
    }
}

/// Only none is 0%, and only all is 100%.
fn percent(part: u64, total: u64) -> String {
    let share = 100.0 * part as f64 / total as f64;
    match part {
        0 => "0%".into(),
        _ if part == total => "100%".into(),
        _ => format!("{:.1}%", share.clamp(0.1, 99.9)),
    }
}
