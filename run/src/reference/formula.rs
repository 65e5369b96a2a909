//! The values that a case's formula allows, for a region of its result.

use crate::compare::Wanted;
use crate::emulation::Emulation;
use crate::evaluate::{Evaluator, Interval, Plan};
use crate::parts::Part;
use ukembed_emulate::Buffer;
use ukembed_probes::formula::Formula;
use ukembed_probes::launch::Launch;
use ukembed_probes::oracle::Oracle;
use ukembed_probes::product::Product;

/// The clock is read once for so many elements.
const BATCH: u64 = 64;

pub(crate) struct Meaning<'f> {
    pub plan: Plan<'f>,
    /// For a kernel that may leave out what its accumulator held.
    without_start: Option<Plan<'f>>,
}

/// What a case computes.
pub(crate) enum Formulas<'a> {
    Function(&'a Formula),
    /// The second is right too, for a kernel that may leave out what its accumulator held.
    Product(Formula, Option<Formula>),
}

impl<'a> Formulas<'a> {
    /// `None` for an op that is more than loops over a body.
    pub(crate) fn of(oracle: &'a Oracle) -> Option<Self> {
        let oracle = match oracle {
            Oracle::Product(oracle) => oracle,
            Oracle::Function(function) => return function.formula.as_ref().map(Self::Function),
            Oracle::Unknown(_) => return None,
        };
        let from = |start| {
            Formula::of_product(&Product { start, ..oracle.product.clone() }, &oracle.bindings)
        };
        Some(Self::Product(
            from(oracle.product.start),
            oracle.may_lack_start.then(|| from(Some(0.0))),
        ))
    }

    pub(crate) fn whole(&self) -> &Formula {
        match self {
            Self::Function(formula) => formula,
            Self::Product(formula, _) => formula,
        }
    }

    pub(crate) fn without_start(&self) -> Option<&Formula> {
        if let Self::Product(_, formula) = self { formula.as_ref() } else { None }
    }
}

impl<'f> Meaning<'f> {
    /// `None` for an op that the evaluator does not cover.
    pub(crate) fn of(formulas: &'f Formulas<'_>, launch: &Launch) -> Option<Self> {
        let plan = |formula| Plan::of(formula, &launch.constants);
        Some(Self {
            plan: plan(formulas.whole())?,
            without_start: formulas.without_start().and_then(plan),
        })
    }

    /// One for each part. `None` if the time ran out.
    pub(crate) fn wanted(
        &self,
        emulation: &Emulation<'_>,
        buffers: &[&dyn Buffer],
        parts: &[Part<'_>],
    ) -> Option<Vec<Wanted>> {
        let evaluator = |plan| Evaluator::new(plan, &emulation.tensors, buffers);
        let mut whole = evaluator(&self.plan);
        let mut without_start = self.without_start.as_ref().map(evaluator);
        let mut all = Vec::new();
        for part in parts {
            let mut wanted =
                Wanted { values: values(emulation, &mut whole, part)?, ..Wanted::default() };
            if let Some(evaluator) = &mut without_start {
                wanted.without_start = values(emulation, evaluator, part)?;
                wanted.may_lack_start = true;
            }
            all.push(wanted);
        }
        Some(all)
    }
}

fn values(
    emulation: &Emulation<'_>,
    evaluator: &mut Evaluator<'_>,
    part: &Part<'_>,
) -> Option<Vec<Interval>> {
    let format = emulation.tensors[part.buffer].format;
    let mut values = Vec::new();
    for (position, count) in part.stored.region.positions().zip(0u64..) {
        if count.is_multiple_of(BATCH) && emulation.should_stop() {
            return None;
        }
        values.push(evaluator.stored(part.buffer, format, position));
    }
    Some(values)
}
