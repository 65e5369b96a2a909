//! A formula, prepared to be evaluated many times.

use super::integer::Integers;
use super::interval::Interval;
use super::operation::{Accuracy, Apply, Call, Value, operation};
use super::reduction::{self, Reduction, dependents};
use crate::formats::{is_integer, number_of, scalar_format_of, step};
use ukembed_emulate::Format;
use ukembed_model::{Constant, Literal};
use ukembed_probes::formula::{Formula, Loop, Node, Operand, Source, Step, StepKind};

/// The longest reduction that is evaluated.
const MOST_POINTS: u64 = 1 << 23;
/// An approximated function may be off by so many steps of an f32, or of an f64.
const APPROXIMATION_STEPS: f64 = 8.0;

pub struct Plan<'f> {
    pub(super) formula: &'f Formula,
    pub(super) nodes: Vec<PlannedNode>,
    /// Whether a right kernel may give values near those that the evaluator allows, by another method.
    pub is_approximate: bool,
    /// The numbers in its bodies.
    pub constants: Vec<f64>,
}

pub(super) struct PlannedNode {
    pub loops: Vec<Loop>,
    /// Its operands, and then one for each loop, whose positions are that loop's indices.
    pub accesses: Vec<Access>,
    pub first_start: usize,
    pub steps: Vec<PlannedStep>,
    /// One for each step. Those of the steps that are the same everywhere are computed already.
    pub values: Vec<Value>,
    /// The steps that are left to compute at each point.
    pub varying: Vec<usize>,
    pub results: Vec<PlannedResult>,
    /// How many points its reductions have together. It is `None` for a node with no reduction.
    pub points: Option<usize>,
    /// The two sides, if it sums products.
    pub sides: Option<[Side; 2]>,
    /// The operand, if it only sums that one's elements.
    pub summand: Option<usize>,
}

pub(super) struct Access {
    pub operand: Operand,
    /// How far each point of the reduction is from the first.
    pub moves: Vec<u64>,
}

pub(super) struct PlannedResult {
    pub step: usize,
    pub reduction: Reduction,
    /// Whether it is reduced in order by ops that round, so that another order gives other bits.
    pub drifts: bool,
}

/// One factor of a sum of products.
pub(super) struct Side {
    /// Those that it needs at each point. It is itself the last.
    pub steps: Vec<usize>,
    /// For each loop, whether it depends on that.
    pub loops: Vec<bool>,
}

pub(super) struct PlannedStep {
    pub work: Work,
    pub format: Format,
}

pub(super) enum Work {
    Constant,
    Operand(usize),
    /// The position of this access.
    Index(usize),
    Op(PlannedOp),
}

pub(super) struct PlannedOp {
    apply: Apply,
    accuracy: Accuracy,
    arguments: Vec<usize>,
    from: Format,
    predicate: i64,
    /// Whether it gives each value that it might. If not, it gives the nearest to the true one.
    gives_all: bool,
}

impl PlannedOp {
    #[inline]
    pub(super) fn compute(&self, values: &[Value], to: Format) -> Value {
        let Self { from, predicate, .. } = *self;
        let value = (self.apply)(&Call { values, arguments: &self.arguments, from, to, predicate });
        let unrounded = match self.accuracy {
            Accuracy::Exact => return value,
            Accuracy::Approximates if self.gives_all => {
                let share = APPROXIMATION_STEPS * step(to).min(step(Format::F32));
                value.float().widened(|end| end.abs() * share)
            }
            _ => value.float(),
        };
        let rounded = unrounded.rounded(to);
        let may_keep_bits = self.gives_all && self.accuracy != Accuracy::Converts;
        Value::Float(if may_keep_bits { rounded.or(unrounded) } else { rounded })
    }
}

impl<'f> Plan<'f> {
    /// `None` if it has an op or a type that is not evaluated, or too long a reduction. `words` are
    /// the constants of the launch.
    pub fn of(formula: &'f Formula, words: &[u32]) -> Option<Self> {
        let nodes = formula.nodes.iter().map(|node| PlannedNode::of(node, words));
        let nodes: Vec<_> = nodes.collect::<Option<_>>()?;
        let reduces = nodes.iter().any(|node| node.points.is_some());
        let has = |accuracy| nodes.iter().any(|node| node.ops().any(|op| op.accuracy == accuracy));
        let drifts = nodes.iter().flat_map(|node| &node.results).any(|result| result.drifts);
        let is_approximate =
            drifts || has(Accuracy::Approximates) || reduces && has(Accuracy::Divides);
        let constants = nodes.iter().flat_map(PlannedNode::constants).collect();
        Some(Self { formula, nodes, is_approximate, constants })
    }

    /// Whether each of its reductions is a sum.
    pub fn only_sums(&self) -> bool {
        self.nodes.iter().all(PlannedNode::only_sums)
    }

    /// Whether it converts a number to a type that may not hold it.
    pub fn narrows(&self) -> bool {
        self.nodes.iter().flat_map(PlannedNode::ops).any(|op| op.accuracy == Accuracy::Converts)
    }
}

impl PlannedNode {
    fn of(node: &Node, words: &[u32]) -> Option<Self> {
        let points = node.points();
        if points > MOST_POINTS {
            return None;
        }
        let reduces = node.loops.iter().any(|it| it.is_reduction);
        let reductions = reduction::reductions(node);
        let is_ordered = |operand: usize| {
            let result = operand.checked_sub(node.first_start());
            reduces && result.is_some_and(|result| reductions[result] == Reduction::InOrder)
        };
        // Around a loop, a choice at each point would add up to far more than a kernel can be off by.
        let in_loop =
            dependents(node, &|it| matches!(it, StepKind::Operand(it) if is_ordered(*it)));
        let varies =
            dependents(node, &|it| matches!(it, StepKind::Operand(_) | StepKind::Index(_)));

        let mut planned = Self {
            loops: node.loops.clone(),
            accesses: accesses(node),
            first_start: node.first_start(),
            steps: Vec::new(),
            values: Vec::new(),
            varying: (0..node.steps.len()).filter(|step| varies[*step]).collect(),
            results: Vec::new(),
            points: reduces.then_some(points as usize),
            sides: reduction::factors(node)
                .filter(|_| reduces)
                .map(|it| it.map(|it| side(node, it))),
            summand: reduction::summand(node).filter(|_| reduces),
        };
        for (step, is_in_loop) in in_loop.iter().enumerate() {
            planned.add_step(&node.steps[step], node, words, !is_in_loop)?;
        }
        let rounds = |(step, planned): (usize, &PlannedStep)| {
            in_loop[step] && matches!(&planned.work, Work::Op(op) if op.accuracy != Accuracy::Exact)
        };
        let rounds_in_loop = planned.steps.iter().enumerate().any(rounds);
        for (step, reduction) in node.yields.iter().copied().zip(reductions) {
            let reduction = if reduces { reduction } else { Reduction::InOrder };
            let drifts = rounds_in_loop && reduction == Reduction::InOrder;
            planned.results.push(PlannedResult { step, reduction, drifts });
        }
        Some(planned)
    }

    fn add_step(&mut self, step: &Step, node: &Node, words: &[u32], gives_all: bool) -> Option<()> {
        let format = scalar_format_of(&step.element)?;
        let mut value = Value::any(format);
        let work = match &step.kind {
            StepKind::Operand(operand) => Work::Operand(*operand),
            StepKind::Index(index) if *index < node.loops.len() => {
                Work::Index(node.operands.len() + index)
            }
            StepKind::Index(_) => return None,
            StepKind::Argument(word) => {
                value = Value::of_bits(format, (*words.get(*word)?).into());
                Work::Constant
            }
            StepKind::Constant(literal) => {
                value = constant(Constant { element: step.element.clone(), literal: *literal })?;
                Work::Constant
            }
            StepKind::Op { .. } if format == Format::F8E8M0 => return None,
            StepKind::Op { name, arguments, predicate } => {
                let (accuracy, apply) = operation(name)?;
                let from = self.steps[*arguments.first()?].format;
                let arguments = arguments.clone();
                let predicate = predicate.unwrap_or_default();
                let op = PlannedOp { apply, accuracy, arguments, from, predicate, gives_all };
                value = op.compute(&self.values, format);
                Work::Op(op)
            }
        };
        self.steps.push(PlannedStep { work, format });
        self.values.push(value);
        Some(())
    }

    fn ops(&self) -> impl Iterator<Item = &PlannedOp> {
        self.steps.iter().filter_map(|it| if let Work::Op(op) = &it.work { Some(op) } else { None })
    }

    fn constants(&self) -> impl Iterator<Item = f64> {
        let steps = self.steps.iter().zip(&self.values);
        let constants = steps.filter(|(step, _)| matches!(step.work, Work::Constant));
        constants.filter_map(|(_, value)| value.float().point())
    }

    fn only_sums(&self) -> bool {
        self.points.is_none() || self.results.iter().all(|it| it.reduction == Reduction::Sum)
    }

    /// Whether its body uses an operand.
    pub(super) fn reads(&self, operand: usize) -> bool {
        let is_it =
            |step: &usize| matches!(self.steps[*step].work, Work::Operand(it) if it == operand);
        let yielded = self.results.iter().map(|result| &result.step);
        self.ops().flat_map(|op| &op.arguments).chain(yielded).any(is_it)
    }

    /// The index along each loop of the first point that gives an element of a result.
    pub(super) fn indices(&self, result: usize, position: u64) -> Vec<u64> {
        let strides = &self.accesses[self.first_start + result].operand.strides;
        let index =
            |(of, stride): (&Loop, &u64)| position.checked_div(*stride).unwrap_or(0) % of.size;
        self.loops.iter().zip(strides).map(index).collect()
    }
}

impl Access {
    /// Where it is at the point with these indices.
    #[inline]
    pub(super) fn position(&self, indices: &[u64]) -> u64 {
        let moved = indices.iter().zip(&self.operand.strides).map(|(index, stride)| index * stride);
        self.operand.offset + moved.sum::<u64>()
    }
}

fn constant(constant: Constant) -> Option<Value> {
    let format = scalar_format_of(&constant.element)?;
    Some(match constant.literal {
        Literal::Integer(number) if is_integer(format) => {
            Value::Integer(Integers::wrapping(number, format.bits()))
        }
        _ if is_integer(format) => Value::of_bits(format, format.encode(number_of(&constant)?)),
        _ => Value::Float(Interval::from(number_of(&constant)?).flushable(format)),
    })
}

fn accesses(node: &Node) -> Vec<Access> {
    let mut operands = node.operands.clone();
    for index in 0..node.loops.len() {
        let strides = (0..node.loops.len()).map(|it| u64::from(it == index)).collect();
        operands.push(Operand { source: Source::Unset, offset: 0, strides });
    }
    let is_used = |position: usize| {
        let index = position.checked_sub(node.operands.len());
        let uses = |index| {
            node.steps.iter().any(|it| matches!(it.kind, StepKind::Index(it) if it == index))
        };
        index.map_or(position < node.first_start(), uses)
    };
    let mut all = Vec::new();
    for (position, operand) in operands.into_iter().enumerate() {
        let mut moves = vec![0];
        for (of, stride) in node.loops.iter().zip(&operand.strides) {
            if of.is_reduction && is_used(position) {
                moves = moves
                    .iter()
                    .flat_map(|it| (0..of.size).map(move |i| it + i * stride))
                    .collect();
            }
        }
        all.push(Access { operand, moves });
    }
    all
}

fn side(node: &Node, factor: usize) -> Side {
    let steps = node.steps_for(factor);
    let depends_on = |index: usize| {
        steps.iter().any(|step| match node.steps[*step].kind {
            StepKind::Operand(operand) => node.operands[operand].strides[index] != 0,
            StepKind::Index(of) => of == index,
            _ => false,
        })
    };
    Side { loops: (0..node.loops.len()).map(depends_on).collect(), steps }
}
