//! The toolchain's answers to all that the rules will ask, gathered first so that the rules run no tool.

use super::launch::Launch;
use crate::program::{PlacedFunction, Program};
use crate::session::Session;
use std::collections::{BTreeMap, BTreeSet};
use ukembed_catalog::{Result, Target};
use ukembed_iree::{Facts, LayoutQuestion, TileFit, spelling};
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
enum Question {
    Processor(Target),
    TileFits,
    Ops,
    Release,
}

enum Answer {
    Processor(Target, Option<Facts>),
    TileFits(BTreeMap<usize, TileFit>),
    Ops(BTreeMap<String, bool>),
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
        let questions = processors.iter().cloned().map(Question::Processor);
        let questions = questions.chain([Question::TileFits, Question::Ops, Question::Release]);
        answers.add(session, program, questions.collect())?;

        // Such a layout can reach processors that the catalog has no file for.
        if program.functions.iter().any(|function| answers.is_layout_for_any_processor(function)) {
            let mut others = program.selection.catalog.manifest.targets.all();
            others.retain(|target| !target.is_generic() && !processors.contains(target));
            answers.add(session, program, others.into_iter().map(Question::Processor).collect())?;
        }
        answers.try_unlisted_intrinsics(session, launches)?;
        Ok(answers)
    }

    fn add(
        &mut self,
        session: &Session<'_>,
        program: &Program<'_>,
        questions: Vec<Question>,
    ) -> Result<()> {
        for answer in
            session.map("Asking IREE", &questions, |question| ask(session, program, question))?
        {
            match answer {
                Answer::Processor(processor, facts) => {
                    self.facts.extend(facts.map(|facts| (processor, facts)))
                }
                Answer::TileFits(fits) => self.tile_fits = fits,
                Answer::Ops(ops) => self.ops = ops,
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

fn ask(session: &Session<'_>, program: &Program<'_>, question: &Question) -> Result<Answer> {
    Ok(match question {
        Question::Processor(processor) => {
            Answer::Processor(processor.clone(), session.facts(processor)?)
        }
        Question::TileFits => Answer::TileFits(ask_tile_fits(session, program)?),
        Question::Ops => Answer::Ops(ask_ops(session, program)?),
        Question::Release => Answer::Release(session.release()?),
    })
}

fn ask_ops(session: &Session<'_>, program: &Program<'_>) -> Result<BTreeMap<String, bool>> {
    let named = program.patterns.iter().flat_map(|placed| &placed.pattern.op_names);
    let names = Vec::from_iter(named.map(|op| op.name.as_str()).collect::<BTreeSet<_>>());
    let exist = session.answers("op", &names, |names| session.tools.knows_ops(names))?;
    Ok(names.into_iter().map(String::from).zip(exist).collect())
}

fn ask_tile_fits(session: &Session<'_>, program: &Program<'_>) -> Result<BTreeMap<usize, TileFit>> {
    let mut askers: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for placed in &program.functions {
        if let Some(question) = LayoutQuestion::about(placed.function) {
            askers.entry(question).or_default().push(placed.id);
        }
    }
    let questions: Vec<_> = askers.keys().collect();
    let fits =
        session.answers("layout", &questions, |questions| session.tools.fit_tiles(questions))?;
    let mut by_function = BTreeMap::new();
    for (ids, fit) in askers.values().zip(fits) {
        by_function.extend(ids.iter().map(|id| (*id, fit.clone())));
    }
    Ok(by_function)
}
