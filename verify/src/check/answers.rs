//! The toolchain's answers to all that the rules will ask, gathered first so that the rules run no tool.

use super::gpu_code::GpuCode;
use crate::linked::{Linked, PlacedFunction};
use crate::session::Session;
use std::collections::BTreeSet;
use ukembed_diagnostics::{Result, Target};
use ukembed_iree::{Facts, Question, TileFit, spelling};
use ukembed_model::{Archs, Intrinsic, IntrinsicFamily};

#[derive(Default)]
pub struct Answers {
    pub(super) release: String,
    /// For the processors that were asked about and that IREE knows, in order.
    facts: Vec<(Target, Facts)>,
    /// Whether an intrinsic that IREE does not list compiles anyway, where a trial could tell.
    trials: Vec<(Target, Intrinsic, bool)>,
    /// Those of the ops that patterns name that IREE has.
    pub(super) existing_ops: BTreeSet<String>,
    /// For each function, by its id. Only a data-tiled kernel has one.
    pub(super) tile_fits: Vec<Option<TileFit>>,
}

/// Each of these takes a process, so they are asked side by side.
enum Query {
    Processor(Target),
    OpsAndTiles,
    Release,
}

enum Answer {
    Processor(Target, Option<Facts>),
    OpsAndTiles(BTreeSet<String>, Vec<Option<TileFit>>),
    Release(String),
}

impl Answers {
    pub(super) fn ask(
        session: &Session<'_>,
        linked: &Linked<'_>,
        all_code: &[GpuCode<'_, '_>],
    ) -> Result<Self> {
        let mut answers = Self::default();
        let mut processors = BTreeSet::new();
        for code in all_code.iter().filter(|code| code.has_demands()) {
            processors.extend(code.processors());
        }
        let questions = processors.iter().cloned().map(Query::Processor);
        let questions = questions.chain([Query::OpsAndTiles, Query::Release]);
        answers.add(session, linked, questions.collect())?;

        // Such a layout can reach processors that the catalog has no file for.
        if linked.functions.iter().any(|function| answers.is_layout_for_any_processor(function)) {
            let mut others = linked.selection.catalog.manifest.targets.all();
            others.retain(|target| {
                !target.is_generic()
                    && !spelling::is_too_old(target.as_str())
                    && !processors.contains(target)
            });
            answers.add(session, linked, others.into_iter().map(Query::Processor).collect())?;
        }
        answers.try_unlisted_intrinsics(session, all_code)?;
        Ok(answers)
    }

    fn add(
        &mut self,
        session: &Session<'_>,
        linked: &Linked<'_>,
        questions: Vec<Query>,
    ) -> Result<()> {
        let ask = |question: &Query| ask(session, linked, question);
        for answer in session.map("Asking IREE", &questions, ask)? {
            match answer {
                Answer::Processor(processor, Some(facts)) => {
                    let position = self.facts.partition_point(|(known, _)| *known < processor);
                    self.facts.insert(position, (processor, facts));
                }
                Answer::Processor(_, None) => {}
                Answer::OpsAndTiles(ops, fits) => (self.existing_ops, self.tile_fits) = (ops, fits),
                Answer::Release(release) => self.release = release,
            }
        }
        Ok(())
    }

    fn try_unlisted_intrinsics(
        &mut self,
        session: &Session<'_>,
        all_code: &[GpuCode<'_, '_>],
    ) -> Result<()> {
        let mut unlisted: Vec<(Target, Intrinsic)> = Vec::new();
        for code in all_code {
            for intrinsic in code.intrinsics.iter().map(|used| used.intrinsic.real()) {
                for processor in code.processors() {
                    let Some(facts) = self.facts(&processor) else { continue };
                    let trial = (processor, intrinsic.clone());
                    if !facts.intrinsics.contains(&intrinsic) && !unlisted.contains(&trial) {
                        unlisted.push(trial);
                    }
                }
            }
        }
        let results = session.map("Trying intrinsics", &unlisted, |(processor, intrinsic)| {
            session.compiles(processor, intrinsic)
        })?;
        for ((processor, intrinsic), compiles) in unlisted.into_iter().zip(results) {
            if let Some(compiles) = compiles {
                self.trials.push((processor, intrinsic, compiles));
            }
        }
        Ok(())
    }

    pub fn facts(&self, processor: &Target) -> Option<&Facts> {
        self.facts.iter().find(|(known, _)| known == processor).map(|(_, facts)| facts)
    }

    /// The processors that were asked about, and for which IREE lists the intrinsic.
    pub(super) fn processors_listing(&self, intrinsic: &Intrinsic) -> Vec<Target> {
        let listing = self.facts.iter().filter(|(_, facts)| facts.intrinsics.contains(intrinsic));
        listing.map(|(processor, _)| processor.clone()).collect()
    }

    /// Whether the function has a data-tiled layout, and could limit it with `archs` but does not.
    pub(super) fn is_layout_for_any_processor(&self, placed: &PlacedFunction<'_>) -> bool {
        let info = placed.function.info.as_ref();
        info.is_some_and(|info| info.layout.is_some() && matches!(info.archs, Archs::Absent))
            && spelling::reads_archs(&self.release)
    }

    /// Whether the processor has the intrinsic, if that can be reported.
    pub(super) fn has(&self, processor: &Target, intrinsic: &Intrinsic) -> Option<bool> {
        let listed = &self.facts(processor)?.intrinsics;
        let real = intrinsic.real();
        if listed.contains(&real) {
            return Some(true);
        }
        for (tried_on, tried, compiles) in &self.trials {
            if tried_on == processor && *tried == real {
                return Some(*compiles);
            }
        }
        // With no trial, only the absence of a whole kind of instruction is certain. IREE does not
        // list scaled WMMA apart from the plain.
        let kind = match real.family {
            IntrinsicFamily::ScaledWmma => IntrinsicFamily::Wmma,
            family => family,
        };
        if listed.iter().any(|known| known.family == kind) { None } else { Some(false) }
    }
}

fn ask(session: &Session<'_>, linked: &Linked<'_>, question: &Query) -> Result<Answer> {
    Ok(match question {
        Query::Processor(processor) => {
            Answer::Processor(processor.clone(), session.facts(processor)?)
        }
        Query::OpsAndTiles => ask_ops_and_tiles(session, linked)?,
        Query::Release => Answer::Release(session.release()?),
    })
}

fn ask_ops_and_tiles(session: &Session<'_>, linked: &Linked<'_>) -> Result<Answer> {
    let mut ops = BTreeSet::new();
    let mut kernels = Vec::new();
    let mut questions = Vec::new();
    for placed in &linked.patterns {
        for op in &placed.pattern.op_names {
            ops.insert(op.name.clone());
        }
    }
    questions.extend(ops.iter().map(|op| Question::op(op)));
    for placed in &linked.functions {
        if let Some(question) = ukembed_probes::layout_question(placed.function) {
            kernels.push(placed.id);
            questions.push(question);
        }
    }
    let replies = session.replies(&questions)?;
    let (about_ops, about_kernels) = replies.split_at(ops.len());
    let (mut existing_ops, mut tile_fits) = (BTreeSet::new(), vec![None; linked.functions.len()]);
    for (op, reply) in ops.into_iter().zip(about_ops) {
        if reply.op_exists() {
            existing_ops.insert(op);
        }
    }
    for (id, reply) in kernels.into_iter().zip(about_kernels) {
        tile_fits[id] = Some(reply.tile_fit());
    }
    Ok(Answer::OpsAndTiles(existing_ops, tile_fits))
}
