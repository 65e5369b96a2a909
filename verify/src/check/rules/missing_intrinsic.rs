//! A matrix instruction that the target does not have.

use super::*;
use crate::report::UNCHECKED;
use ukembed_iree::model::Intrinsic;

pub(super) const ID: &str = "missing-intrinsic";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for launch in program.launches() {
        for intrinsic in launch.intrinsics(program) {
            let (name, at) = (&intrinsic.name, intrinsic.at);
            let has = |processor: &_| program.oracle.has(processor, &intrinsic);
            let missing = launch.fit(program, (Error, ID, at), |p, _| {
                (has(p) == Some(false)).then(|| format!("there is no {name}"))
            });
            findings.extend(missing.into_iter().map(|fault| {
                let processors = fault.targets.iter().flat_map(|target| target.processors());
                let facts = processors
                    .filter(|p| has(p) == Some(false))
                    .find_map(|p| program.oracle.facts(&p));
                let is_alike = |other: &&String| {
                    Intrinsic { name: other.to_string(), at }
                        .types()
                        .is_some_and(|t| Some(t) == intrinsic.types())
                };
                match join(facts.iter().flat_map(|facts| &facts.intrinsics).filter(is_alike)) {
                    alike if alike.is_empty() => {
                        fault.help("give this file only the targets that have it")
                    }
                    alike => fault.help(format!("for the same types there is {alike}")),
                }
            }));
            findings.extend(launch.fit(program, (Warning, UNCHECKED, at), |processor, _| {
                has(processor).is_none().then(|| {
                    format!(
                        "{name} is not among the intrinsics that IREE lists, and could not be tried"
                    )
                })
            }));
        }
    }
    findings
}
