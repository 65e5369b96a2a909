//! The worst that a kernel used and cost, over all of its cases.

use super::case::Origin;
use super::pipeline::Concluded;
use crate::cost::Cost;
use crate::coverage::{DispatchCost, Figures, Row, is_proved};
use ukembed_catalog::Figure;
use ukembed_iree::Usage;

/// `None` where it was not measured.
pub(super) fn value(figure: Figure, usage: Option<&Usage>, cost: &Cost) -> Option<f64> {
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

fn value_in(concluded: &Concluded<'_>, figure: Figure) -> Option<f64> {
    value(figure, concluded.usage.as_ref(), &concluded.cost)
}

/// The first case that has the worst value, and that value.
pub(super) fn worst<'c, 'a>(
    cases: &'c [Concluded<'a>],
    figure: Figure,
) -> Option<(&'c Concluded<'a>, f64)> {
    let mut worst = None;
    for concluded in cases {
        let Some(value) = value_in(concluded, figure) else { continue };
        let is_worse =
            |known: f64| if figure.is_better_when_higher() { value < known } else { value > known };
        if worst.is_none_or(|(_, known)| is_worse(known)) {
            worst = Some((concluded, value));
        }
    }
    worst
}

/// `None` if the subject has no kernel, or none of its cases compiled.
pub(super) fn figures(cases: &[Concluded<'_>], rows: &[Row]) -> Option<Figures> {
    let subject = cases.first()?.case.subject;
    let kernel = subject.kernel?;
    let mut measured = cases.iter().filter_map(|it| it.usage.as_ref());
    let measured_probes = measured.clone().count();
    let usage = measured.next()?.clone();
    let counted = cases.iter().find(|it| it.cost.counts.is_some());
    let mut worst_cases = Vec::new();
    for figure in Figure::ALL {
        if let Some((concluded, worst)) = worst(cases, figure)
            && cases.iter().any(|it| value_in(it, figure).is_some_and(|value| value != worst))
        {
            worst_cases.push((figure, concluded.case.origin.name()));
        }
    }
    let occupancy = worst(cases, Figure::Occupancy).and_then(|(it, _)| it.cost.occupancy.clone());
    Some(Figures {
        kernel: kernel.item(),
        source: kernel.source.clone(),
        pattern: subject.placed.pattern.name.clone(),
        target: subject.processor.clone(),
        usage: measured.fold(usage, Usage::max),
        cost: Cost { occupancy, ..counted.map(|it| it.cost.clone()).unwrap_or_default() },
        worst_cases,
        measured_probes,
        probes: cases.len(),
        is_proved: rows.iter().any(|row| row.evidence.is_some()).then(|| is_proved(rows)),
    })
}

pub(super) fn dispatch_cost(Concluded { case, cost, .. }: &Concluded<'_>) -> Option<DispatchCost> {
    let Origin::Dispatch { name, .. } = &case.origin else { return None };
    cost.explanation.as_ref().map(|_| DispatchCost {
        dispatch: name.clone(),
        pattern: case.subject.placed.item(),
        kernel: case.subject.kernel.map(|kernel| (kernel.item(), kernel.source.clone())),
        target: case.subject.processor.clone(),
        cost: cost.clone(),
    })
}
