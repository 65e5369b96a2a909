//! From a record of loads to the figures of some of the instructions.

use ukembed_emulate::Place;
use ukembed_emulate::cost::{Loaded, Phases, Traffic};
use ukembed_verify::cost::Accesses;

/// Code that reads nothing has no conflict, and code that loads nothing wastes nothing.
pub(super) fn of_all(traffic: &Traffic) -> Accesses {
    let mut accesses = of(traffic, &|_| true);
    if traffic.banks.is_some() && traffic.reads.is_empty() {
        accesses.bank_conflicts = Some(0.0);
    }
    if traffic.line_bytes.is_some() {
        accesses.load_efficiency.get_or_insert(1.0);
    }
    accesses
}

/// A figure is absent where none of these instructions counts towards it.
pub(super) fn of(traffic: &Traffic, is_included: &dyn Fn(Place) -> bool) -> Accesses {
    let mut accesses =
        Accesses { load_efficiency: load_efficiency(traffic, is_included), ..Accesses::default() };
    let Some(banks) = traffic.banks else { return accesses };
    let mut total = Phases::default();
    for ((_, read), times) in traffic.reads.iter().filter(|((place, _), _)| is_included(*place)) {
        match banks.phases(read) {
            Some(phases) => total += phases * *times,
            None => accesses.uncounted_reads += times,
        }
    }
    if total.least > 0 {
        accesses.bank_conflicts = Some(total.extra as f64 / total.least as f64);
    }
    accesses
}

fn load_efficiency(traffic: &Traffic, is_included: &dyn Fn(Place) -> bool) -> Option<f64> {
    let mut total = Loaded::default();
    for (_, loaded) in traffic.loads.iter().filter(|(place, _)| is_included(**place)) {
        total += *loaded;
    }
    (total.bytes_of_lines > 0).then(|| total.bytes as f64 / total.bytes_of_lines as f64)
}
