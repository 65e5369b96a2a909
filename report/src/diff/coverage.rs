//! Work that passed and no longer does, and the reverse.

use super::changes::{Diff, Section};
use super::pairing::pair;
use super::stored::{Stored, text};
use super::subjects::{Subject, Subjects};
use serde_json::Value;
use ukembed_catalog::{Level, is_test};
use ukembed_diagnostics::join_some;
use ukembed_probes::probe::ProbeKind;

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    let (before, after) = (old.level(), new.level());
    if after < before {
        diff.add(Section::LostCoverage, format!("nothing is verified at `{before}` any more"));
    }
    compare_files(old, new, diff);
    if let Some(lacking) = [old, new].iter().find(|it| it.json.get("coverage").is_none()) {
        let why =
            "was written before reports had rows of coverage, so it shows only each file's status";
        return diff.add(Section::Limits, format!("{} {why}", lacking.name));
    }
    if after == Level::Lit {
        return;
    }
    for gone in &subjects.paired.gone {
        let section =
            if gone.rows.iter().any(has_passed) { Section::LostCoverage } else { Section::Shapes };
        diff.add_on(section, gone.label(), gone.target, "is gone, or its file was not read".into());
    }
    // At another level, a row stands for other work.
    if before == after {
        subjects.paired.kept.iter().for_each(|(old, new)| compare_rows(old, new, diff));
    }
}

fn has_passed(item: &&Value) -> bool {
    item["status"] == "passed"
}

fn compare_files(old: &Stored, new: &Stored, diff: &mut Diff) {
    // A test that comes as another goes, with the same status, may be that one renamed.
    let as_a_test = |file: &Value| is_test(text(&file["path"])).then(|| file["status"].to_string());
    let files = pair(
        old.list("files"),
        new.list("files"),
        &[&|it| Some(it["path"].to_string()), &as_a_test],
    );
    for (before, after) in files.kept {
        let (old_path, path) = (text(&before["path"]), text(&after["path"]));
        let (section, what) = match [before, after].map(|file| text(&file["status"])) {
            _ if old_path != path => (Section::Files, format!("in place of {old_path}")),
            _ if old.level() != new.level() => continue,
            ["passed", "unchecked"] => (Section::LostCoverage, "passed -> unchecked".into()),
            ["unchecked", "passed"] => (Section::GainedCoverage, "unchecked -> passed".into()),
            _ => continue,
        };
        diff.add(section, format!("{path}: {what}"));
    }
    for gone in files.gone {
        let path = text(&gone["path"]);
        let section =
            if is_test(path) && has_passed(&gone) { Section::LostCoverage } else { Section::Files };
        diff.add(section, format!("{path} is gone"));
    }
    for came in files.came {
        diff.add(Section::Files, format!("{} is new", text(&came["path"])));
    }
}

fn compare_rows(old: &Subject<'_>, new: &Subject<'_>, diff: &mut Diff) {
    // A program's dispatch is named after its function, which may have been renamed.
    let by_shapes =
        |row: &&Value| text(&row["probe"]).contains(':').then(|| row["shapes"].to_string());
    let rows = pair(&old.rows, &new.rows, &[&|row| Some(row["probe"].to_string()), &by_shapes]);
    let mut tell = |section, rows: Vec<&Value>, what: &str| {
        if !rows.is_empty() {
            diff.add_on(section, new.label(), new.target, describe(&rows, what));
        }
    };
    let went = |from: &str, to: &str| {
        let changed =
            rows.kept.iter().filter(|(old, new)| old["status"] == from && new["status"] == to);
        Vec::from_iter(changed.map(|(_, new)| **new))
    };
    tell(Section::LostCoverage, went("passed", "unchecked"), "passed -> unchecked");
    tell(Section::LostCoverage, went("passed", "failed"), "passed -> failed");
    tell(Section::GainedCoverage, went("unchecked", "passed"), "unchecked -> passed");

    // Those probes come and go with the sizes that the pattern admits, and others take their place.
    let is_replaced = |row: &&Value| {
        let probe = text(&row["probe"]);
        (probe.is_empty() || ProbeKind::is_named_for_a_size(probe))
            && new.rows.iter().any(has_passed)
    };
    let gone = rows.gone.iter().map(|row| **row).filter(|row| has_passed(row) && !is_replaced(row));
    tell(Section::LostCoverage, gone.collect(), "passed -> not tried");
    if !old.rows.iter().any(has_passed) {
        let came = rows.came.iter().map(|row| **row).filter(has_passed);
        tell(Section::GainedCoverage, came.collect(), "not tried -> passed");
    }
}

fn describe(rows: &[&Value], what: &str) -> String {
    let probes = Vec::from_iter(rows.iter().filter_map(|row| row["probe"].as_str()));
    let mut line = what.to_owned();
    if !probes.is_empty() {
        line += &format!(" for {}", join_some(&probes));
    }
    // The reason for a failure is among the errors.
    if rows[0]["status"] == "unchecked" {
        line += &format!(" ({})", text(&rows[0]["reason"]));
    }
    line
}
