//! The result of `match`, for a reader.

use super::matches::{BuiltIn, Choice, MatchedOp, Matches, Unused};
use super::work::Share;
use ukembed_diagnostics::{join, plural};

impl Matches {
    pub fn to_text(&self) -> String {
        let mut paragraphs: Vec<_> = self.ops.iter().map(op_lines).collect();
        paragraphs.extend([self.unused_lines(), self.summary_lines()]);
        paragraphs.retain(|lines| !lines.is_empty());
        let paragraphs: Vec<_> = paragraphs.iter().map(|lines| lines.join("\n") + "\n").collect();
        paragraphs.join("\n")
    }

    fn unused_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.has_patterns {
            lines.push(format!("The catalog has no pattern for {}.", self.device));
        } else if !self.unused.is_empty() {
            lines.push("Took no op:".into());
        }
        for Unused { pattern, place, left_out } in &self.unused {
            let why = left_out.as_ref().map(|why| format!(", which the spec leaves out: {why}"));
            lines.push(format!("  {pattern} ({place}){}", why.unwrap_or_default()));
        }
        lines
    }

    fn summary_lines(&self) -> Vec<String> {
        let count = |has: fn(&MatchedOp) -> bool| self.ops.iter().filter(|op| has(op)).count();
        let with_kernel =
            count(|op| op.choice.as_ref().is_some_and(|choice| choice.kernel.is_some()));
        let configured = count(|op| op.choice.is_some()) - with_kernel;
        let mut first = format!(
            "Kernels serve {with_kernel} of {} on {}",
            plural(self.ops.len(), "op"),
            self.device
        );
        let share = Share::of(&self.ops);
        let of_all = |part| format!(", and {} of the multiplications", percent(part, share.total));
        if share.total > 0 {
            first += &of_all(share.by_kernels);
        }
        let mut lines = vec![first + "."];
        if configured > 0 {
            let part = if share.total > 0 { of_all(share.configured) } else { String::new() };
            lines.push(format!(
                "Patterns with no kernel configure {}{part}.",
                plural(configured, "op")
            ));
        }
        if share.dynamic_ops > 0 {
            lines.push(format!(
                "Not counted: the multiplications of {} with a dynamic size, of which kernels serve {}.",
                plural(share.dynamic_ops, "op"),
                share.dynamic_ops_with_kernels
            ));
        }
        let disagreements = count(|op| op.disagreement.is_some());
        if disagreements > 0 {
            let ops = plural(disagreements, "op");
            lines.push(format!(
                "ukembed's model disagrees with IREE on {ops}. What is shown is IREE's choice."
            ));
        }
        lines
    }
}

fn op_lines(MatchedOp { op, choice, misses, disagreement, built_in }: &MatchedOp) -> Vec<String> {
    let mut title = match &op.place {
        Some(place) => format!("{place}: {}", op.dispatch),
        None => op.dispatch.clone(),
    };
    if op.calls.len() > 1 {
        title += &format!(", launched from {} places", op.calls.len());
    }
    let shapes = join(op.prepared.operands.iter().map(|operand| operand.kind.sizes_and_element()));
    let mut lines = vec![title, format!("  {} on {shapes}", op.prepared.name)];
    if choice.is_some() || misses.is_empty() {
        lines.push(format!("  gets {}", outcome(choice)));
    }
    lines.extend(misses.iter().map(|miss| format!("  miss: {}", miss.reason)));
    lines.extend(disagreement.iter().map(|how| format!("  disagreement: {how}")));
    lines.extend(built_in.iter().map(|built_in| match built_in {
        BuiltIn::Chooses(choice) => {
            format!("  in an IREE built with the patterns, it would get {}", outcome(choice))
        }
        BuiltIn::Unknown(why) => {
            format!("  what it would get in an IREE built with the patterns is not known: {why}")
        }
    }));
    lines
}

fn outcome(choice: &Option<Choice>) -> String {
    match choice {
        Some(Choice { pattern, kernel: Some(kernel) }) => {
            format!("the kernel {kernel}, by {pattern}")
        }
        Some(Choice { pattern, kernel: None }) => {
            format!("no kernel, and is configured by {pattern}")
        }
        None => "no pattern".into(),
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
