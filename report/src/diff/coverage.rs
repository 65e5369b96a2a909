//! Work that passed and no longer does, and the reverse.

use super::changes::{Diff, Section};
use super::pairing::pair;
use super::stored::Stored;
use super::subjects::{Subject, Subjects};
use crate::schema::{Evidence, File, Report, Row};
use ukembed_catalog::{Level, is_test};
use ukembed_diagnostics::{join, join_some};
use ukembed_probes::probe::ProbeKind;
use ukembed_verify::coverage::Status::{Failed, Passed, Unchecked};

pub(super) fn compare(old: &Stored, new: &Stored, subjects: &Subjects<'_>, diff: &mut Diff) {
    let [before, after] = [old, new].map(|it| it.report.level);
    if after < before {
        diff.add(Section::LostCoverage, format!("nothing is verified at `{before}` any more"));
    }
    compare_files(&old.report, &new.report, diff);
    if let Some(lacking) = [old, new].iter().find(|it| it.report.coverage.is_none()) {
        let why =
            "was written before reports had rows of coverage, so it shows only each file's status";
        return diff.add(Section::Limits, format!("{} {why}", lacking.name));
    }
    if after == Level::Lit {
        return;
    }
    for gone in &subjects.paired.gone {
        let section = if has_passed(gone) { Section::LostCoverage } else { Section::Shapes };
        diff.add_on(section, gone.label(), gone.target, "is gone, or its file was not read".into());
    }
    // At another level, a row stands for other work.
    if before == after {
        for (old, new) in &subjects.paired.kept {
            compare_rows(old, new, diff);
            compare_evidence(old, new, diff);
        }
    }
}

fn has_passed(subject: &Subject<'_>) -> bool {
    subject.rows.iter().any(|row| row.status == Passed)
}

fn compare_files(old: &Report, new: &Report, diff: &mut Diff) {
    // A test that comes as another goes, with the same status, may be that one renamed.
    let as_a_test = |file: &File| is_test(&file.path).then(|| file.status.name().into());
    let files = pair(&old.files, &new.files, &[&|file| Some(file.path.clone()), &as_a_test]);
    for (before, after) in files.kept {
        let (section, what) = match (before.status, after.status) {
            _ if before.path != after.path => {
                (Section::Files, format!("in place of {}", before.path))
            }
            _ if old.level != new.level => continue,
            (Passed, Unchecked) => (Section::LostCoverage, "passed -> unchecked".into()),
            (Unchecked, Passed) => (Section::GainedCoverage, "unchecked -> passed".into()),
            _ => continue,
        };
        diff.add(section, format!("{}: {what}", after.path));
    }
    for gone in files.gone {
        let was_evidence = is_test(&gone.path) && gone.status == Passed;
        let section = if was_evidence { Section::LostCoverage } else { Section::Files };
        diff.add(section, format!("{} is gone", gone.path));
    }
    for came in files.came {
        diff.add(Section::Files, format!("{} is new", came.path));
    }
}

fn compare_rows(old: &Subject<'_>, new: &Subject<'_>, diff: &mut Diff) {
    // A program's dispatch is named after its function, which may have been renamed.
    let by_shapes = |row: &&Row| row.probe.as_ref()?.contains(':').then(|| join(&row.shapes));
    let rows = pair(&old.rows, &new.rows, &[&|row| Some(format!("{:?}", row.probe)), &by_shapes]);
    let mut add = |section, rows: Vec<&Row>, what: &str| {
        if !rows.is_empty() {
            diff.add_on(section, new.label(), new.target, describe(&rows, what));
        }
    };
    let went = |from, to| {
        let changed = rows.kept.iter().filter(|(old, new)| old.status == from && new.status == to);
        changed.map(|(_, new)| **new).collect()
    };
    add(Section::LostCoverage, went(Passed, Unchecked), "passed -> unchecked");
    add(Section::LostCoverage, went(Passed, Failed), "passed -> failed");
    add(Section::GainedCoverage, went(Unchecked, Passed), "unchecked -> passed");

    // Those probes come and go with the sizes that the pattern admits, and others take their place.
    let is_replaced = |row: &Row| {
        row.probe.as_deref().is_none_or(ProbeKind::is_named_for_a_size) && has_passed(new)
    };
    let gone = rows.gone.iter().filter(|row| row.status == Passed && !is_replaced(row));
    add(Section::LostCoverage, gone.map(|row| **row).collect(), "passed -> not tried");
    if !has_passed(old) {
        let came = rows.came.iter().filter(|row| row.status == Passed);
        add(Section::GainedCoverage, came.map(|row| **row).collect(), "not tried -> passed");
    }
}

/// A kernel that now fails has its errors, which say more.
fn compare_evidence(old: &Subject<'_>, new: &Subject<'_>, diff: &mut Diff) {
    let has_failed = |subject: &Subject<'_>| subject.rows.iter().any(|row| row.status == Failed);
    let (section, what) = match [old, new].map(|it| it.figures?.evidence) {
        _ if has_failed(old) || has_failed(new) => return,
        [Some(Evidence::Proved), Some(Evidence::Tested)] => {
            let why = new.rows.iter().find_map(|row| row.proof_ended.as_ref());
            (
                Section::LostCoverage,
                format!("proved -> tested{}", why.map_or(String::new(), |it| format!(" ({it})"))),
            )
        }
        [Some(Evidence::Tested), Some(Evidence::Proved)] => {
            (Section::GainedCoverage, "tested -> proved".into())
        }
        _ => return,
    };
    diff.add_on(section, new.label(), new.target, what);
}

fn describe(rows: &[&Row], what: &str) -> String {
    let probes = Vec::from_iter(rows.iter().flat_map(|row| &row.probe));
    let mut line = what.to_owned();
    if !probes.is_empty() {
        line += &format!(" for {}", join_some(&probes));
    }
    // The reason for a failure is among the errors.
    if let (Unchecked, Some(reason)) = (rows[0].status, &rows[0].reason) {
        line += &format!(" ({reason})");
    }
    line
}
