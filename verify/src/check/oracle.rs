//! The toolchain's answers to all that the rules will ask, gathered first so that the rules run no tool.

use super::program::Program;
use crate::session::Session;
use std::collections::{BTreeMap, BTreeSet};
use ukembed_catalog::{Error, Result, Target};
use ukembed_iree::Facts;
use ukembed_iree::model::Intrinsic;

#[derive(Default)]
pub(crate) struct Oracle {
    pub release: String,
    /// For the processors that IREE knows.
    facts: BTreeMap<Target, Facts>,
    /// Whether an intrinsic that IREE does not list compiles anyway, where a trial could tell.
    trials: BTreeMap<(Target, String), bool>,
    /// Whether each op that a pattern names exists, where `iree-opt` could tell.
    pub ops: BTreeMap<String, bool>,
}

impl Oracle {
    pub(super) fn ask(session: &Session<'_>, program: &Program<'_>) -> Result<Self> {
        let launches = program.launches();
        let demanding = launches.iter().filter(|launch| launch.has_demands(program));
        let processors = Vec::from_iter(
            demanding.flat_map(|launch| launch.processors()).collect::<BTreeSet<_>>(),
        );
        let facts = session
            .map("Asking about targets", &processors, |processor| session.facts(processor))?;
        let facts = processors
            .into_iter()
            .zip(facts)
            .filter_map(|(processor, facts)| Some((processor, facts?)))
            .collect();
        let names = program
            .sites
            .iter()
            .flat_map(|site| &site.pattern.op_names)
            .map(|named| named.name.as_str());
        let mut oracle = Self {
            release: session.release()?,
            facts,
            ops: session.ops(names.collect())?,
            ..Self::default()
        };

        let mut unlisted = BTreeMap::new();
        for launch in &launches {
            for intrinsic in launch.intrinsics(program) {
                let intrinsic = Intrinsic { name: intrinsic.real_name(), ..intrinsic };
                let lacks = |p: &Target| {
                    oracle.facts(p).is_some_and(|facts| !facts.intrinsics.contains(&intrinsic.name))
                };
                unlisted.extend(
                    launch
                        .processors()
                        .into_iter()
                        .filter(lacks)
                        .map(|p| ((p, intrinsic.name.clone()), intrinsic.clone())),
                );
            }
        }
        let unlisted = Vec::from_iter(unlisted);
        let verdicts =
            session.map("Trying intrinsics", &unlisted, |((processor, name), intrinsic)| {
                let key = session
                    .cache
                    .key("intrinsic", &[processor.as_str().as_bytes(), name.as_bytes()]);
                session.cache.answer(&key, || {
                    session.tools.compiles(processor.as_str(), intrinsic).map_err(Error::Setup)
                })
            })?;
        oracle.trials = unlisted
            .into_iter()
            .zip(verdicts)
            .filter_map(|((key, _), verdict)| Some((key, verdict?)))
            .collect();
        Ok(oracle)
    }

    pub(crate) fn facts(&self, processor: &Target) -> Option<&Facts> {
        self.facts.get(processor)
    }

    /// Whether the processor has the intrinsic, if that can be told.
    pub(super) fn has(&self, processor: &Target, intrinsic: &Intrinsic) -> Option<bool> {
        let (listed, name) = (&self.facts(processor)?.intrinsics, intrinsic.real_name());
        if listed.contains(&name) {
            return Some(true);
        }
        // With no trial, only the lack of a whole kind of instruction is certain.
        let kind = if name.to_uppercase().contains("SCALE") { "SCALE" } else { intrinsic.family() };
        let lacks_kind = !listed.iter().any(|known| known.contains(kind));
        self.trials.get(&(processor.clone(), name)).copied().or(lacks_kind.then_some(false))
    }
}
