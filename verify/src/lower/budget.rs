//! What a kernel uses and costs, against what the manifest lets it.

use super::tested::Tested;
use crate::cost::{Cost, rounded};
use crate::coverage::Figures;
use ukembed_catalog::{Budget, Catalog, Figure, Level, Manifest};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Target, join, plural};
use ukembed_iree::Usage;

/// What is known of a kernel, from one probe or from all.
#[derive(Clone, Copy)]
pub(super) struct Measures<'a> {
    pub usage: Option<&'a Usage>,
    pub cost: &'a Cost,
}

impl Measures<'_> {
    fn value(self, figure: Figure) -> Option<f64> {
        let Self { usage, cost } = self;
        match figure {
            Figure::VectorRegisters => Some(usage?.vector_registers as f64),
            Figure::ScalarRegisters => Some(usage?.scalar_registers as f64),
            Figure::Spills => Some(usage?.spills as f64),
            Figure::Scratch => Some(usage?.scratch as f64),
            Figure::WorkgroupMemory => Some(usage?.workgroup_memory as f64),
            Figure::Occupancy => Some(cost.occupancy.as_ref()?.waves.into()),
            Figure::BankConflicts => cost.accesses()?.bank_conflicts,
            Figure::LoadEfficiency => cost.accesses()?.load_efficiency,
        }
    }
}

/// An error for each budget that the kernel breaks.
pub(super) fn check(
    tested: &Tested<'_>,
    measures: Measures<'_>,
    manifest: &Manifest,
) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for figure in Figure::ALL {
        if let Some(budget) = tested.kernel.and_then(|it| manifest.budget(it.name(), figure))
            && let Some(value) = measures.value(figure).filter(|value| !budget.accepts(*value))
        {
            let (has, key) = (has(tested, figure, value), figure.key());
            let message = format!("{has}, and its `{key}` budget is {}", budget.limit);
            let fault = tested
                .finding(Severity::Error, Rule::Budget, message)
                .caused_by(format!("{} {key} {value}", tested.name()));
            faults.push(fault.related(budget.place.clone(), "the budget").help(help(figure)));
        }
    }
    faults
}

/// With no budget for spills, any is a warning.
pub(super) fn check_spills(
    tested: &Tested<'_>,
    usage: &Usage,
    manifest: &Manifest,
) -> Option<Diagnostic> {
    if usage.spills == 0 || manifest.budget(tested.kernel?.name(), Figure::Spills).is_some() {
        return None;
    }
    let message = has(tested, Figure::Spills, usage.spills as f64);
    let warning = tested.finding(Severity::Warning, Rule::Spill, message).caused_by(format!(
        "{} {}",
        tested.name(),
        usage.spills
    ));
    Some(
        warning.help("hold fewer values at once, or set `spills` under `[budget]` in ukembed.toml"),
    )
}

fn has(tested: &Tested<'_>, figure: Figure, value: f64) -> String {
    let count = |noun| plural(value as usize, noun);
    let what = match figure {
        Figure::VectorRegisters => count("vector register"),
        Figure::ScalarRegisters => count("scalar register"),
        Figure::Spills => count("spilled register"),
        Figure::Scratch => format!("{} of scratch for each lane", count("byte")),
        Figure::WorkgroupMemory => count("byte"),
        Figure::Occupancy => format!("room for {} on a SIMD", count("wave")),
        Figure::BankConflicts => format!("bank conflicts of {}", rounded(value)),
        Figure::LoadEfficiency => format!("a load efficiency of {}", rounded(value)),
    };
    format!("on {}, {} has {what}", tested.processor, tested.name())
}

fn help(figure: Figure) -> &'static str {
    match figure {
        Figure::Occupancy => "`ukembed verify --cost` shows what limits it",
        Figure::BankConflicts | Figure::LoadEfficiency => {
            "`ukembed verify --cost` shows the lines that are to blame"
        }
        _ => "use less, or raise the budget",
    }
}

/// A note for each budget that could not be held against some kernel, with the reason.
pub(super) fn unchecked(all: &[Figures], catalog: &Catalog, level: Level) -> Vec<Diagnostic> {
    let (manifest, mut notes) = (&catalog.manifest, Vec::new());
    for budget in manifest.budgets.iter().filter(|budget| budget.figure.level() <= level) {
        if let Some(kernel) = budget.kernel.as_ref().filter(|kernel| !defines(catalog, kernel)) {
            let message = format!(
                "the `{}` budget was not checked: no file has `{kernel}`",
                budget.figure.key()
            );
            notes.push(
                Diagnostic::new(Severity::Note, Rule::Unchecked, message).at(budget.place.clone()),
            );
        }
        let mut by_reason: Vec<(String, Vec<Target>)> = Vec::new();
        for figures in all {
            let applied = manifest.budget(&figures.kernel.name, budget.figure);
            if applied.is_some_and(|applied| std::ptr::eq(applied, budget))
                && let Some(why) = why_unchecked(figures, budget)
            {
                match by_reason.iter_mut().find(|(known, _)| *known == why) {
                    Some((_, targets)) if targets.contains(&figures.target) => {}
                    Some((_, targets)) => targets.push(figures.target.clone()),
                    None => by_reason.push((why, vec![figures.target.clone()])),
                }
            }
        }
        for (why, targets) in by_reason {
            let key = budget.figure.key();
            let message =
                format!("the `{key}` budget was not checked on {}: {why}", join(&targets));
            let note = Diagnostic::new(Severity::Note, Rule::Unchecked, message);
            notes.push(note.at(budget.place.clone()).targets(targets));
        }
    }
    notes
}

/// It reads the text, since the kernel may be in a file that this build leaves out.
fn defines(catalog: &Catalog, kernel: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    catalog.files.iter().any(|file| {
        let text = file.source.text();
        let mut places =
            text.match_indices(kernel).map(|(at, _)| (&text[..at], &text[at + kernel.len()..]));
        places.any(|(before, after)| before.ends_with(['@', '"']) && !after.starts_with(goes_on))
    })
}

fn why_unchecked(figures: &Figures, budget: &Budget) -> Option<String> {
    let (cost, kernel) = (&figures.cost, &figures.kernel.name);
    let has_value = Measures { usage: Some(&figures.usage), cost }.value(budget.figure).is_some();
    let has_uncounted_reads = cost.accesses().is_some_and(|it| it.uncounted_reads > 0);
    Some(match budget.figure {
        Figure::BankConflicts if has_uncounted_reads => {
            format!("`{kernel}` has reads of a kind for which no rule is published")
        }
        _ if has_value => return None,
        _ if cost.counts.is_none() => format!("`{kernel}` was not run to its end"),
        _ => "no rule is published there".into(),
    })
}
