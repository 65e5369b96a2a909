//! The findings that came and went.

use super::changes::{Diff, Section};
use super::pairing::pair;
use super::stored::{Stored, list, place, text};
use super::subjects::Subjects;
use regex_lite::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;
use ukembed_diagnostics::{Rule, join_some};

/// What moving lines or renaming values changes in a message, and its lists of targets.
static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| regex(r":\d+|[%^#!][\w.$]+|gfx[\w-]+(, )?"));
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| regex(r"-?\b\d[\w.]*"));
/// Those of patterns, functions and files.
static NAMES: LazyLock<Regex> = LazyLock::new(|| regex(r"`[^`]*`|@[\w.$]+|[\w./-]+\.mlir"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("each pattern here is a valid constant")
}

/// A finding on one of its targets.
struct Finding<'a> {
    item: &'a Value,
    /// Its severity, or that it was allowed.
    standing: &'a str,
    target: &'a str,
    /// Its pattern or function, or else its file.
    about: &'a str,
    /// That by its name in the new report. Empty if only one report has it, so that it may have been renamed.
    lasting_about: &'a str,
}

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    let [old_names, new_names] = [old, new].map(|report| known_names(report, subjects));
    let in_both = &old_names & &new_names;
    let (before, after) = (read(old, subjects, &in_both), read(new, subjects, &in_both));
    let key = |it: &Finding<'_>, message: &str| {
        Some(format!("{} {} {} {} {message}", it.standing, it.rule(), it.target, it.lasting_about))
    };
    let paired = pair(
        &before,
        &after,
        &[
            &|it| key(it, text(&it.item["message"])),
            &|it| key(it, &it.lasting_message()),
            // These name the catalog's folder, and the two reports may be of two checkouts.
            &|it| {
                key(it, "").filter(|_| {
                    [Rule::UnservedTarget, Rule::Lock, Rule::OtherRelease]
                        .map(Rule::id)
                        .contains(&it.rule())
                })
            },
        ],
    );
    let (errors, others): (Vec<_>, _) =
        paired.came.into_iter().partition(|it| it.standing == "error");
    for (section, findings) in [
        (Section::NewErrors, errors),
        (Section::NewFindings, others),
        (Section::GoneFindings, paired.gone),
    ] {
        let mut by_cause: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for finding in findings {
            let cause = (finding.standing, finding.rule(), finding.lasting_message());
            by_cause.entry(cause).or_default().push(finding);
        }
        by_cause.values().for_each(|same| diff.add(section, describe(same)));
    }
}

/// Those of its patterns, kernels and files, as the new report has them.
fn known_names<'a>(report: &'a Stored, subjects: &'a Subjects<'_>) -> HashSet<&'a str> {
    let rows = report.list("coverage").iter().flat_map(|row| [&row["pattern"], &row["kernel"]]);
    let files = report.list("files").iter().map(|file| &file["path"]);
    rows.chain(files).map(|name| subjects.new_name(text(name))).collect()
}

fn read<'a>(
    report: &'a Stored,
    subjects: &'a Subjects<'_>,
    in_both: &HashSet<&str>,
) -> Vec<Finding<'a>> {
    let shown = report.list("diagnostics").iter().map(|item| (item, text(&item["severity"])));
    let allowed = report.list("allowed").iter().map(|item| (item, "allowed"));
    let mut findings = Vec::new();
    for (item, standing) in shown.chain(allowed) {
        let about = item["subject"].as_str().unwrap_or(text(&item["place"]["path"]));
        let lasting_about = Some(subjects.new_name(about))
            .filter(|name| in_both.contains(name))
            .unwrap_or_default();
        let mut targets = Vec::from_iter(list(&item["targets"]).iter().map(text));
        if targets.is_empty() {
            targets.push("");
        }
        for target in targets {
            findings.push(Finding { item, standing, target, about, lasting_about });
        }
    }
    findings
}

impl Finding<'_> {
    fn rule(&self) -> &str {
        text(&self.item["rule"])
    }

    /// Only a rule of `check` takes its numbers from the files. Others' move with a release of IREE.
    fn lasting_message(&self) -> String {
        let message = NAMES.replace_all(text(&self.item["message"]), "");
        let message = INCIDENTAL.replace_all(&message, "");
        if Rule::with_id(self.rule())
            .is_some_and(|rule| rule.group() == ukembed_diagnostics::Group::Check)
        {
            message.into()
        } else {
            NUMBERS.replace_all(&message, "").into()
        }
    }
}

fn describe(same: &[&Finding<'_>]) -> String {
    let (first, at) = (same[0], place(&same[0].item["place"]));
    let at = if at.is_empty() { at } else { at + ": " };
    let line =
        format!("{at}{}[{}]: {}", first.standing, first.rule(), text(&first.item["message"]));
    let mut others = Vec::new();
    for other in same.iter().filter(|it| !std::ptr::eq(it.item, first.item)) {
        let item = match other.target {
            "" => other.about.to_owned(),
            target => format!("{} for {target}", other.about),
        };
        if !others.contains(&item) {
            others.push(item);
        }
    }
    if others.is_empty() { line } else { format!("{line} (also in {})", join_some(&others)) }
}
