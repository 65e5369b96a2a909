//! The toolchain's answers to all that the rules will ask, gathered first so that the rules run no tool.

use super::launch::Launch;
use crate::program::{PlacedFunction, Program};
use crate::session::Session;
use std::collections::{BTreeMap, BTreeSet};
use ukembed_catalog::{Result, Target};
use ukembed_iree::{Facts, Question, TileFit, spelling};
use ukembed_model::{Archs, Intrinsic, IntrinsicFamily};

#[derive(Default)]
pub(crate) struct Answers {
    pub(super) release: String,
    /// For the processors that were asked about and that IREE knows.
    facts: BTreeMap<Target, Facts>,
    /// Whether an intrinsic that IREE does not list compiles anyway, where a trial could tell.
    trials: BTreeMap<(Target, String), bool>,
    /// Whether each op that a pattern names exists.
    pub(super) ops: BTreeMap<String, bool>,
    /// For each data-tiled kernel, by its id.
    pub(super) tile_fits: BTreeMap<usize, TileFit>,
}

/// Each of these takes a process, so they are asked side by side.
enum Query {
    Processor(Target),
    OpsAndTiles,
    Release,
}

enum Answer {
    Processor(Target, Option<Facts>),
    OpsAndTiles(BTreeMap<String, bool>, BTreeMap<usize, TileFit>),
    Release(String),
}

impl Answers {
    pub(super) fn ask(
        session: &Session<'_>,
        program: &Program<'_>,
        launches: &[Launch<'_, '_>],
    ) -> Result<Self> {
        let mut answers = Self::default();
        let demanding = launches.iter().filter(|launch| launch.has_demands());
        let processors: BTreeSet<_> = demanding.flat_map(Launch::processors).collect();
        let questions = processors.iter().cloned().map(Query::Processor);
        let questions = questions.chain([Query::OpsAndTiles, Query::Release]);
        answers.add(session, program, questions.collect())?;

        // Such a layout can reach processors that the catalog has no file for.
        if program.functions.iter().any(|function| answers.is_layout_for_any_processor(function)) {
            let mut others = program.selection.catalog.manifest.targets.all();
            others.retain(|target| !target.is_generic() && !processors.contains(target));
            answers.add(session, program, others.into_iter().map(Query::Processor).collect())?;
        }
        answers.try_unlisted_intrinsics(session, launches)?;
        Ok(answers)
    }

    fn add(
        &mut self,
        session: &Session<'_>,
        program: &Program<'_>,
        questions: Vec<Query>,
    ) -> Result<()> {
        for answer in
            session.map("Asking IREE", &questions, |question| ask(session, program, question))?
        {
            match answer {
                Answer::Processor(processor, facts) => {
                    self.facts.extend(facts.map(|facts| (processor, facts)))
                }
                Answer::OpsAndTiles(ops, fits) => (self.ops, self.tile_fits) = (ops, fits),
                Answer::Release(release) => self.release = release,
            }
        }
        Ok(())
    }

    fn try_unlisted_intrinsics(
        &mut self,
        session: &Session<'_>,
        launches: &[Launch<'_, '_>],
    ) -> Result<()> {
        let mut unlisted = BTreeMap::new();
        for launch in launches {
            for intrinsic in launch.intrinsics.iter().map(|used| used.intrinsic.real()) {
                for processor in launch.processors() {
                    if self
                        .facts(&processor)
                        .is_some_and(|facts| !facts.intrinsics.contains(&intrinsic))
                    {
                        unlisted.insert((processor, intrinsic.name.clone()), intrinsic.clone());
                    }
                }
            }
        }
        let unlisted = Vec::from_iter(unlisted);
        let results =
            session.map("Trying intrinsics", &unlisted, |((processor, _), intrinsic)| {
                session.compiles(processor, intrinsic)
            })?;
        for ((key, _), compiles) in unlisted.into_iter().zip(results) {
            self.trials.extend(compiles.map(|compiles| (key, compiles)));
        }
        Ok(())
    }

    pub(crate) fn facts(&self, processor: &Target) -> Option<&Facts> {
        self.facts.get(processor)
    }

    /// The processors that were asked about, and for which IREE lists the intrinsic.
    pub(super) fn processors_listing(
        &self,
        intrinsic: &Intrinsic,
    ) -> impl Iterator<Item = &Target> {
        let listing = self.facts.iter().filter(|(_, facts)| facts.intrinsics.contains(intrinsic));
        listing.map(|(processor, _)| processor)
    }

    /// Whether the function has a data-tiled layout, and could limit it with `archs` but does not.
    pub(super) fn is_layout_for_any_processor(&self, placed: &PlacedFunction<'_>) -> bool {
        let info = placed.function.info.as_ref();
        info.is_some_and(|info| info.layout.is_some() && matches!(info.archs, Archs::Absent))
            && spelling::reads_archs(&self.release)
    }

    /// Whether the processor has the intrinsic, if that can be told.
    pub(super) fn has(&self, processor: &Target, intrinsic: &Intrinsic) -> Option<bool> {
        let (listed, real) = (&self.facts(processor)?.intrinsics, intrinsic.real());
        if listed.contains(&real) {
            return Some(true);
        }
        if let Some(compiles) = self.trials.get(&(processor.clone(), real.name.clone())) {
            return Some(*compiles);
        }
        // With no trial, only the lack of a whole kind of instruction is certain. IREE does not
        // list scaled WMMA apart from the plain.
        let kind = if real.family == IntrinsicFamily::ScaledWmma {
            IntrinsicFamily::Wmma
        } else {
            real.family
        };
        if listed.iter().any(|known| known.family == kind) { None } else { Some(false) }
    }
}

fn ask(session: &Session<'_>, program: &Program<'_>, question: &Query) -> Result<Answer> {
    Ok(match question {
        Query::Processor(processor) => {
            Answer::Processor(processor.clone(), session.facts(processor)?)
        }
        Query::OpsAndTiles => ask_ops_and_tiles(session, program)?,
        Query::Release => Answer::Release(session.release()?),
    })
}

fn ask_ops_and_tiles(session: &Session<'_>, program: &Program<'_>) -> Result<Answer> {
    let named = program.patterns.iter().flat_map(|placed| &placed.pattern.op_names);
    let ops: BTreeMap<_, _> = named.map(|op| (&op.name, Question::op(&op.name))).collect();
    let layout =
        |placed: &PlacedFunction<'_>| Some((placed.id, Question::layout(placed.function)?));
    let layouts: BTreeMap<_, _> = program.functions.iter().filter_map(layout).collect();
    let replies = session.replies(ops.values().chain(layouts.values()).collect())?;
    Ok(Answer::OpsAndTiles(
        ops.iter()
            .map(|(name, question)| (name.to_string(), replies[question].op_exists()))
            .collect(),
        layouts.iter().map(|(id, question)| (*id, replies[question].tile_fit())).collect(),
    ))
}
