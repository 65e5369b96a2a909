//! Which probes a pattern and its kernel get.
//!
//! To add a size, write a function that asks the [`Planner`] for it under a name of its own, which is
//! a [`ProbeKind`], and put that function in one of the two lists here.

mod basic;
mod further;
mod planner;

use super::kind::ProbeKind;
use super::shape::{Dropped, Probe};
use crate::reach::OpForm;
use planner::Planner;
use ukembed_model::{Function, Pattern};

type Plan<T> = fn(&Planner<'_>) -> Vec<T>;

/// From the level `lower` up. One that cannot be made is reported.
const BASIC: &[Plan<Result<Probe, Dropped>>] =
    &[basic::smallest, basic::several_tiles, basic::dynamic, basic::fused];

/// For the level `run`, where the pattern admits them.
const FURTHER: &[Plan<Probe>] =
    &[further::reductions, further::ragged, further::huge, further::typical];

/// The basic probes. `form` is how IREE presents an op to the pattern, and is guessed where it is not
/// known. The outer error says why there can be no probe of any kind.
pub fn plan_in_form(
    pattern: &Pattern,
    kernel: &Function,
    form: Option<&OpForm>,
) -> Result<Vec<Result<Probe, Dropped>>, String> {
    let planner = Planner::new(pattern, kernel, form)?;
    let mut probes = Vec::new();
    for plan in BASIC {
        probes.append(&mut plan(&planner));
    }
    Ok(probes)
}

/// The further probes, which have no dynamic size.
pub fn further(pattern: &Pattern, kernel: &Function, form: Option<&OpForm>) -> Vec<Probe> {
    let mut probes: Vec<Probe> = Vec::new();
    let Ok(planner) = Planner::new(pattern, kernel, form) else { return probes };
    for plan in FURTHER {
        for probe in plan(&planner) {
            let is_new = probes.iter().all(|it| it.sizes != probe.sizes && it.kind != probe.kind);
            // Cost is counted on the typical one, whatever other has its sizes.
            if is_new || probe.kind == ProbeKind::Typical {
                probes.push(probe);
            }
        }
    }
    probes
}
