//! One device's patterns and kernels, as a tuning spec.

use crate::options::Options;
use crate::program::{PlacedFunction, PlacedPattern, Program};
use crate::record::Record;
use crate::report::Report;
use crate::session::Session;
use crate::stages;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::path::Path;
use ukembed_catalog::{
    Catalog, Diagnostic, Error, FileId, Level, Preference, Resolution, Result, Sdks, Severity,
    TargetList, rule,
};
use ukembed_host::output;
use ukembed_iree::Parsed;
use ukembed_iree::spec::{Spec, Translation};
use ukembed_model::{Meeting, OpKind, PatternIndex, for_each_succession, meet};

/// Verifies what `device` gets and, if that passes, writes its spec to `out`.
pub fn write_spec(
    catalog: &Catalog,
    device: &str,
    sdks: &Sdks,
    disabled: &str,
    out: &Path,
    options: &Options,
) -> Result<Report> {
    let options = &Options { level: options.level.max(Level::Check), ..options.clone() };
    let device = catalog.manifest.targets.parse(device, &[])?;
    let selection = catalog.select(TargetList::Only([device.clone()].into()));
    let preference = Preference::for_view(&selection, selection.view_for(&device), sdks)?;
    let resolution = Resolution::new(&selection, &preference, device.clone(), disabled);
    let (session, mut record) = (Session::open(options)?, Record::new(&selection, options)?);
    record.add_all(resolution.warnings.iter().cloned());

    let modules = stages::on_files(&session, &selection, &mut record)?;
    let program = Program::new(&selection, &modules);
    let subjects = stages::on_patterns(&session, &program, &mut record)?;
    let faulty =
        subjects.iter().filter(|subject| subject.has_fault).filter_map(|subject| subject.pattern);
    let faulty: BTreeSet<_> = faulty.map(|pattern| pattern.id).collect();
    let files: BTreeSet<_> = resolution.files().collect();
    let patterns =
        program.patterns.iter().filter(|p| files.contains(&p.file) && !faulty.contains(&p.id));
    let spec = translate(&session, patterns.collect(), &files, &mut record)?;

    let mut report = record.into_report(Some(session.release()?));
    match spec.finish(device.as_str()) {
        _ if !report.passed() => {}
        Some(text) => {
            check_parses(&session, &text)?;
            output::write_or_print(out, text.into())?;
        }
        None => {
            let message = format!("{device} gets no pattern that a tuning spec can hold");
            let fault = Diagnostic::error(rule::UNTRANSLATED, message);
            report.diagnostics.push(fault.help("`ukembed resolve --explain` shows what it gets"));
        }
    }
    Ok(report)
}

/// A pattern that has a translation of its own.
struct Candidate<'p, 'a> {
    placed: &'p PlacedPattern<'a>,
    kernel: Option<&'p PlacedFunction<'a>>,
    translation: Translation<'a>,
}

fn translate(
    session: &Session<'_>,
    mut patterns: Vec<&PlacedPattern<'_>>,
    files: &BTreeSet<FileId>,
    record: &mut Record,
) -> Result<Spec> {
    patterns.sort_by_key(|placed| Reverse(placed.pattern.benefit()));
    let mut candidates = Vec::new();
    for placed in patterns {
        let kernel = placed.kernels.iter().find(|kernel| files.contains(&kernel.file));
        match Translation::of(placed.pattern, kernel.map(|kernel| kernel.function)) {
            Ok(translation) => candidates.push(Candidate { placed, kernel, translation }),
            Err(why) => leave_out(placed, &why, record),
        }
    }
    let partners = patterns_applied_together(&candidates);
    let (mut spec, mut held) = (Spec::default(), Vec::new());
    for (position, Candidate { placed, kernel, translation }) in candidates.iter().enumerate() {
        if let Some(partner) = partners.get(&position) {
            let other = candidates[*partner].placed.label();
            let why = format!(
                "its guard differs from that of {other}, so IREE can apply both to one op, and a spec applies one"
            );
            leave_out(placed, &why, record);
            continue;
        }
        if let Some(kernel) = kernel.filter(|kernel| !spec.has_kernel(kernel.name())) {
            let text = session.function_text(kernel.source, kernel.name(), &kernel.source.path)?;
            spec.add_kernel(kernel.function, text);
        }
        match spec.add(translation) {
            Ok(()) => held.push(*placed),
            Err(why) => leave_out(placed, &why, record),
        }
    }
    record.add_all(note_dynamic_sizes(&held).into_iter().chain(note_named_ops(&held)));
    Ok(spec)
}

fn leave_out(placed: &PlacedPattern<'_>, why: &str, record: &mut Record) {
    let message = format!("{} is left out: {why}", placed.label());
    record.add(placed.finding(Severity::Warning, rule::UNTRANSLATED, placed.pattern.at, message));
}

/// For each candidate that IREE may apply to an op along with another, one such other.
fn patterns_applied_together(candidates: &[Candidate<'_, '_>]) -> BTreeMap<usize, usize> {
    let patterns: Vec<_> =
        candidates.iter().map(|candidate| candidate.placed.with_space()).collect();
    let mut partners = BTreeMap::new();
    for_each_succession(&patterns, |first, second| {
        if !matches!(meet(patterns[first].0, patterns[second].0), Meeting::Never) {
            partners.entry(first).or_insert(second);
            partners.entry(second).or_insert(first);
        }
        ControlFlow::Continue(())
    });
    partners
}

/// IREE applies its own patterns before and after it splits dynamic sizes, and a spec only after.
///
/// This is a note, because nearly every right pattern admits such a size.
fn note_dynamic_sizes(held: &[&PlacedPattern<'_>]) -> Option<Diagnostic> {
    let admits_dynamic_size = |placed: &&&PlacedPattern<'_>| {
        let mut loops = placed.space.extents.iter().take(placed.space.loops);
        loops.any(|extent| extent.fixed().is_none())
    };
    let labels: Vec<_> =
        held.iter().filter(admits_dynamic_size).map(|placed| placed.label()).collect();
    if labels.is_empty() {
        return None;
    }
    let message = format!(
        "the spec does not give {} an op with a dynamic size that IREE knows to be a multiple",
        ukembed_catalog::join_some(&labels)
    );
    let why = "IREE splits such a size in two before it runs a spec, and only its built-in patterns see the op before that";
    Some(Diagnostic::new(Severity::Note, rule::UNTRANSLATED, message).note(why))
}

/// IREE's first pass gives a `linalg.matmul` to a pattern that names no op, before one of higher
/// benefit that names `linalg.generic` can have it. A spec sees only the generic.
fn note_named_ops(held: &[&PlacedPattern<'_>]) -> Vec<Diagnostic> {
    let is_generic =
        |placed: &&&PlacedPattern<'_>| placed.pattern.root_kind() == Some(OpKind::Generic);
    let generic: Vec<_> = held.iter().filter(is_generic).collect();
    let index = PatternIndex::new(generic.iter().map(|placed| placed.with_space()));
    let note = |unnamed: &&PlacedPattern<'_>| {
        let higher =
            generic.partition_point(|named| named.pattern.benefit() >= unnamed.pattern.benefit());
        let named = index.find(unnamed.with_space(), higher, |position| {
            let named = generic[position];
            (!matches!(meet(named.pattern, unnamed.pattern), Meeting::Never)).then_some(named)
        })?;
        let message = format!(
            "where both match a named op such as `linalg.matmul`, the spec applies {}, and IREE's built-in pass would apply {}",
            named.label(),
            unnamed.label()
        );
        Some(unnamed.finding(Severity::Note, rule::UNTRANSLATED, unnamed.pattern.at, message))
    };
    held.iter().filter(|placed| placed.pattern.root_name().is_none()).filter_map(note).collect()
}

fn check_parses(session: &Session<'_>, spec: &str) -> Result<()> {
    let Parsed::Invalid(output) = session.tools.parse(spec.as_bytes())? else { return Ok(()) };
    session.check_health()?;
    Err(Error::Setup(format!(
        "IREE {} rejects the spec that ukembed made, so it was not written\n{}",
        session.release()?,
        output.excerpt()
    )))
}
