//! Computing the elements that are asked for, and no more than those need.

use super::dot::Factors;
use super::integer::Integers;
use super::interval::Interval;
use super::operation::Value;
use super::pages::Pages;
use super::plan::{Plan, PlannedNode, Side, Work};
use super::reduction::Reduction;
use super::sum::{Product, Sum, growth};
use crate::formats::{largest, step};
use crate::tensor::Tensor;
use std::collections::HashMap;
use std::rc::Rc;
use ukembed_emulate::{Buffer, Format};
use ukembed_probes::formula::Source;

/// An f64 holds each whole number up to this.
const EXACT_SUM: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub struct Evaluator<'a> {
    plan: &'a Plan<'a>,
    buffers: Vec<Pages<'a>>,
    /// By node, result and position: what reductions came to, where more than one element needs it.
    reduced: HashMap<(usize, usize, u64), Value>,
    /// By node, side and the number of their line.
    factors: HashMap<(usize, usize, u64), Rc<Factors>>,
}

/// The work on one element of a node.
struct Frame<'a> {
    node: &'a PlannedNode,
    /// Of each access, at the first point.
    positions: Vec<u64>,
    /// One for each step.
    values: Vec<Value>,
    /// What the body takes for each result so far.
    so_far: Vec<Value>,
}

/// What is kept of one result while its reduction goes on.
enum Gathered {
    Sum(Sum),
    Product(Product),
    /// The greatest size that it had on the way.
    InOrder(f64),
}

impl<'a> Evaluator<'a> {
    pub fn new(plan: &'a Plan<'a>, tensors: &[Tensor], buffers: &[&'a dyn Buffer]) -> Self {
        let buffers = buffers.iter().zip(tensors).map(|(it, tensor)| Pages::new(*it, tensor));
        Self { plan, buffers: buffers.collect(), reduced: HashMap::new(), factors: HashMap::new() }
    }

    /// All that an element of a buffer may hold afterwards.
    pub fn stored(&mut self, buffer: usize, format: Format, position: u64) -> Interval {
        match self.plan.formula.stored_in(buffer) {
            Source::Result { node, result } if self.plan.nodes[node].results.len() == 1 => {
                let node = (node, &self.plan.nodes[node]);
                self.results(node, &node.1.indices(result, position))[0].float()
            }
            source => self.element(source, format, position).float(),
        }
    }

    #[inline]
    fn element(&mut self, source: Source, format: Format, position: u64) -> Value {
        match source {
            Source::Buffer(buffer) => Value::of_bits(format, self.buffers[buffer].bits(position)),
            Source::Result { node, result } => self.result(node, result, position),
            Source::Unset => Value::any(format),
        }
    }

    fn result(&mut self, number: usize, result: usize, position: u64) -> Value {
        let node = &self.plan.nodes[number];
        let step = node.results[result].step;
        if matches!(node.steps[step].work, Work::Constant) {
            return node.values[step];
        }
        let is_kept = node.points.is_some();
        if is_kept && let Some(known) = self.reduced.get(&(number, result, position)) {
            return *known;
        }
        let indices = node.indices(result, position);
        let values = self.results((number, node), &indices);
        for (result, value) in values.iter().enumerate().filter(|_| is_kept) {
            let position = node.accesses[node.first_start + result].position(&indices);
            self.reduced.insert((number, result, position), *value);
        }
        values[result]
    }

    fn results(&mut self, (number, node): (usize, &'a PlannedNode), indices: &[u64]) -> Vec<Value> {
        let positions = Vec::from_iter(node.accesses.iter().map(|it| it.position(indices)));
        let mut frame = Frame { node, positions, values: node.values.clone(), so_far: Vec::new() };
        for (result, start) in node.results.iter().zip(node.first_start..) {
            let source = node.accesses[start].operand.source;
            let format = node.steps[result.step].format;
            frame.so_far.push(self.element(source, format, frame.positions[start]));
        }
        if let Some(sides) = &node.sides {
            let [left, right] =
                [0, 1].map(|it| self.factors((number, it), &sides[it], indices, &mut frame));
            let format = node.steps[node.results[0].step].format;
            if let Some(sum) = sum_of_products(&left, &right, frame.so_far[0], format) {
                return vec![sum];
            }
        }
        if let Some(sum) = node.summand.and_then(|it| self.sum_of_buffer(&frame, it)) {
            return vec![sum];
        }
        self.reduce(frame)
    }

    /// The quick way for the commonest reduction. `None` if the operand is no buffer.
    fn sum_of_buffer(&mut self, frame: &Frame<'_>, operand: usize) -> Option<Value> {
        let access = &frame.node.accesses[operand];
        let Source::Buffer(buffer) = access.operand.source else { return None };
        let pages = &mut self.buffers[buffer];
        let format = pages.format;
        let mut sum = Sum::empty();
        sum.add(frame.so_far[0].float());
        for moved in &access.moves {
            let number = format.decode(pages.bits(frame.positions[operand] + moved));
            sum.add(Interval::from(number).flushable(format));
        }
        Some(Value::Float(sum.result(frame.node.steps[frame.node.results[0].step].format)))
    }

    #[inline]
    fn compute(&mut self, frame: &mut Frame<'_>, steps: &[usize], point: usize) {
        let node = frame.node;
        for &step in steps {
            let position =
                |access: usize| frame.positions[access] + node.accesses[access].moves[point];
            let format = node.steps[step].format;
            frame.values[step] = match &node.steps[step].work {
                Work::Constant => continue,
                Work::Operand(start) if *start >= node.first_start => {
                    frame.so_far[start - node.first_start]
                }
                Work::Operand(input) => {
                    self.element(node.accesses[*input].operand.source, format, position(*input))
                }
                Work::Index(access) => Value::of_bits(format, position(*access)),
                Work::Op(op) => op.compute(&frame.values, format),
            };
        }
    }

    /// Goes through each point. A node with no reduction has one.
    fn reduce(&mut self, mut frame: Frame<'_>) -> Vec<Value> {
        let node = frame.node;
        let mut all = Vec::new();
        for (result, start) in node.results.iter().zip(&mut frame.so_far) {
            let (mut gathered, neutral) = match result.reduction {
                Reduction::Sum => (Gathered::Sum(Sum::empty()), Value::Float(0.0.into())),
                Reduction::Product => {
                    (Gathered::Product(Product::empty()), Value::Float(1.0.into()))
                }
                Reduction::InOrder => (Gathered::InOrder(0.0), *start),
            };
            gathered.take(std::mem::replace(start, neutral));
            all.push(gathered);
        }
        let points = node.points.unwrap_or(1);
        for point in 0..points {
            self.compute(&mut frame, &node.varying, point);
            for (number, result) in node.results.iter().enumerate() {
                let value = frame.values[result.step];
                if result.reduction == Reduction::InOrder {
                    frame.so_far[number] = value;
                }
                if result.reduction != Reduction::InOrder || result.drifts {
                    all[number].take(value);
                }
            }
        }
        for ((value, gathered), result) in frame.so_far.iter_mut().zip(all).zip(&node.results) {
            let format = node.steps[result.step].format;
            *value = Value::Float(match (gathered, *value) {
                (_, Value::Integer(_)) => continue,
                (Gathered::Sum(sum), _) => sum.result(format),
                (Gathered::Product(product), _) => product.result(format),
                (Gathered::InOrder(size), Value::Float(last)) if result.drifts => {
                    drifted(last, size, points as f64, format)
                }
                (Gathered::InOrder(_), Value::Float(last)) => last.rounded(format),
            });
        }
        frame.so_far
    }

    /// `key` has the node and the side.
    fn factors(
        &mut self,
        key: (usize, usize),
        side: &Side,
        indices: &[u64],
        frame: &mut Frame<'_>,
    ) -> Rc<Factors> {
        let mut line = 0;
        let mut is_shared = false;
        for ((of, index), depends) in frame.node.loops.iter().zip(indices).zip(&side.loops) {
            line = line * of.size + if *depends { *index } else { 0 };
            is_shared |= !depends && !of.is_reduction;
        }
        let key = (key.0, key.1, line);
        if let Some(known) = self.factors.get(&key) {
            return known.clone();
        }
        let mut intervals = Vec::new();
        for point in 0..frame.node.points.unwrap_or(1) {
            self.compute(frame, &side.steps, point);
            intervals.extend(side.steps.last().map(|factor| frame.values[*factor].float()));
        }
        let factors = Rc::new(Factors::of(&intervals));
        if is_shared {
            self.factors.insert(key, factors.clone());
        }
        factors
    }
}

impl Gathered {
    #[inline]
    fn take(&mut self, value: Value) {
        match self {
            Self::Sum(sum) => sum.add(value.float()),
            Self::Product(product) => product.multiply(value.float()),
            Self::InOrder(size) => *size = size.max(value.float().finite_size()),
        }
    }
}

/// `None` for integers that are too large, or not single ones.
fn sum_of_products(left: &Factors, right: &Factors, start: Value, format: Format) -> Option<Value> {
    let sum = left.times(right, largest(format));
    let Value::Integer(start) = start else {
        return Some(Value::Float(sum.map_or(Interval::ANY, |mut sum| {
            sum.add(start.float());
            sum.result(format)
        })));
    };
    let total = sum.filter(|sum| sum.above + sum.below < EXACT_SUM)?.total.point()?;
    let [low, high] = start.signed().map(|end| end + total as i128);
    Some(Value::Integer(Integers::between(low, high, format.bits())))
}

/// What another order may give, where one that had this `size` on its way gave `last`.
fn drifted(last: Interval, size: f64, points: f64, format: Format) -> Interval {
    if size * points > largest(format) {
        return Interval::ANY;
    }
    last.widened(|_| size * growth(points * step(format) / 2.0))
}
