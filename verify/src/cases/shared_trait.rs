//! What the cases that have a finding share, and those that pass do not.

use super::case::{Case, Origin};
use super::pipeline::{Concluded, History};
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Group, Rule, join_some};
use ukembed_model::greatest_common_divisor;
use ukembed_probes::oracle::Oracle;

/// Adds a note to each message, where one trait tells its cases from those that pass.
pub(super) fn note_shared_traits(history: &mut History<'_>) {
    let is_of_a_case =
        |it: &Diagnostic| it.rule.group() == Group::Cases && it.rule != Rule::Unchecked;
    let passes =
        |it: &&Concluded<'_>| it.reached == Level::Run && !it.findings.iter().any(is_of_a_case);
    let passing = Vec::from_iter(history.cases.iter().filter(passes).map(|it| &it.case));
    for message in history.messages.iter_mut().filter(|it| is_of_a_case(it)) {
        let fails = |it: &&Concluded<'_>| it.findings.iter().any(|it| it.rule == message.rule);
        let failing = Vec::from_iter(history.cases.iter().filter(fails).map(|it| &it.case));
        if let Some(shared) = shared_trait(&failing, &passing) {
            let counts = format!("{} of {}", failing.len(), failing.len() + passing.len());
            message.notes.push(format!("it shows in {counts} cases, and only where {shared}"));
        }
    }
}

fn shared_trait(failing: &[&Case<'_>], passing: &[&Case<'_>]) -> Option<String> {
    let first = failing.first().filter(|_| !passing.is_empty())?;
    let tells = |has: &dyn Fn(&Case<'_>) -> bool| {
        failing.iter().all(|it| has(it)) && !passing.iter().any(|it| has(it))
    };
    if tells(&|case| case.launch.buffers.iter().any(|it| it.bytes() > u32::MAX.into())) {
        return Some("an operand is over 4 GiB".into());
    }
    // A program differs from its resized op in more than sizes.
    let is_resized = |case: &Case<'_>| matches!(case.origin, Origin::Resized(_));
    if tells(&is_resized) {
        return Some("the op is tried by itself, on any operands that the pattern admits".into());
    }
    let product = |case: &Case<'_>| match &case.oracle {
        Oracle::Product(oracle) => Some((oracle.product.start.is_some(), oracle.product.tiles())),
        _ => None,
    };
    for (is_filled, words) in
        [(true, "the accumulator is filled"), (false, "the accumulator is an input")]
    {
        if failing.len() > 1 && tells(&|case| product(case).is_some_and(|it| it.0 == is_filled)) {
            return Some(words.into());
        }
    }
    let step = first.subject.kernel.and_then(|it| it.function.reduction_step);
    let by_loop = loops(first).into_iter().rev().find_map(|own| {
        let size_of = |case: &&Case<'_>| {
            loops(case).into_iter().find(|it| it.name == own.name).map(|it| it.size)
        };
        let failing = failing.iter().map(size_of).collect::<Option<Vec<_>>>()?;
        let step = step.filter(|it| own.is_reduction && *it > 0).map(i64::unsigned_abs);
        let words = describe_sizes(failing, passing.iter().filter_map(size_of).collect(), step)?;
        Some(format!("{} {words}", own.name))
    });
    by_loop.or_else(|| {
        tells(&|case| product(case).is_some_and(|it| it.1 > 1))
            .then(|| "there are several tiles".into())
    })
}

struct Loop {
    name: String,
    size: u64,
    is_reduction: bool,
}

/// A product has M, N and K, whatever its layout. Any other op has those of its largest node.
fn loops(case: &Case<'_>) -> Vec<Loop> {
    match &case.oracle {
        Oracle::Product(oracle) => {
            let along = |name: &str, moves: [bool; 3]| {
                let accumulator = oracle.product.accumulator();
                let axes =
                    oracle.product.axes.iter().filter(|axis| {
                        [0, 1, accumulator].map(|it| axis.strides[it] != 0) == moves
                    });
                Loop {
                    name: name.into(),
                    size: axes.map(|axis| axis.size).product(),
                    is_reduction: !moves[2],
                }
            };
            vec![
                along("M", [true, false, true]),
                along("N", [false, true, true]),
                along("K", [true, true, false]),
            ]
        }
        Oracle::Function(function) => {
            let nodes = function.formula.iter().flat_map(|formula| &formula.nodes);
            let largest = nodes.max_by_key(|node| (node.loops.len(), node.points()));
            let all = largest.into_iter().flat_map(|node| node.loops.iter().enumerate());
            all.map(|(index, it)| Loop {
                name: format!("d{index}"),
                size: it.size,
                is_reduction: it.is_reduction,
            })
            .collect()
        }
        Oracle::Unknown(_) => Vec::new(),
    }
}

/// What holds of each size that fails and of none that passes, as words that follow a loop's name.
fn describe_sizes(mut failing: Vec<u64>, passing: Vec<u64>, step: Option<u64>) -> Option<String> {
    failing.sort_unstable();
    failing.dedup();
    let (least, most) = (*failing.first()?, *failing.last()?);
    let (least_passing, most_passing) = (*passing.iter().min()?, *passing.iter().max()?);
    if passing.iter().any(|it| failing.contains(it)) {
        return None;
    }
    let tells = |has: &dyn Fn(u64) -> bool| {
        failing.len() > 1 && failing.iter().all(|it| has(*it)) && !passing.iter().any(|it| has(*it))
    };
    let in_steps = step.filter(|step| failing.iter().chain(&passing).all(|it| it % step == 0));
    let parity = in_steps.and_then(|step| {
        let (_, word) = [(0, "even"), (1, "odd")]
            .into_iter()
            .find(|(rest, _)| tells(&|it| it / step % 2 == *rest))?;
        Some(format!("is an {word} count of steps of {step}"))
    });
    let [of_failing, of_passing] = [&failing, &passing].map(|sizes| common_divisor(sizes));
    Some(match parity {
        _ if least > most_passing => format!("is {least} or more (it passes up to {most_passing})"),
        _ if most < least_passing => {
            format!("is {most} or less (it passes from {least_passing} on)")
        }
        Some(parity) => parity,
        None if tells(&|it| it % of_passing.max(1) != 0) => {
            format!("is no multiple of {of_passing}")
        }
        None if tells(&|it| it % of_failing.max(1) == 0) => {
            format!("is a multiple of {of_failing}")
        }
        None if failing.len() == 1 => format!("is {least}"),
        None => format!("is one of {}", join_some(&failing)),
    })
}

fn common_divisor(sizes: &[u64]) -> u64 {
    sizes.iter().map(|size| size.cast_signed()).fold(0, greatest_common_divisor).unsigned_abs()
}

#[cfg(test)]
mod tests {
    use super::describe_sizes;

    #[test]
    fn sizes_are_described_by_what_tells_them_apart() {
        let describe = |failing: &[u64], passing: &[u64]| {
            describe_sizes(failing.into(), passing.into(), Some(32))
        };
        let words = |failing, passing| describe(failing, passing).unwrap();
        assert_eq!(words(&[64, 128, 1024], &[32, 96, 1056]), "is an even count of steps of 32");
        assert_eq!(words(&[32, 96, 1056], &[64, 128]), "is an odd count of steps of 32");
        assert_eq!(words(&[1056, 16416], &[32, 256]), "is 1056 or more (it passes up to 256)");
        assert_eq!(words(&[32], &[64, 96]), "is 32 or less (it passes from 64 on)");
        assert_eq!(words(&[2, 3, 769], &[4, 1024]), "is no multiple of 4");
        assert_eq!(words(&[96, 192], &[32, 64, 224]), "is a multiple of 96");
        assert_eq!(words(&[96], &[32, 64, 128]), "is 96");
        assert_eq!(describe(&[32, 64], &[64, 96]), None);
    }
}
