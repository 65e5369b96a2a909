//! The parts of a formula. Each tensor is a flat array, so a reshape is nothing.

use ukembed_model::{Element, Literal};

#[derive(Debug, Default)]
pub struct Formula {
    /// Each reads only buffers and the nodes before it.
    pub nodes: Vec<Node>,
    /// For each buffer that is written, its position in the launch and what all of it gets.
    pub stores: Vec<(usize, Source)>,
}

/// Where a tensor's elements come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// What the buffer at this position of the launch holds at first.
    Buffer(usize),
    Result {
        node: usize,
        result: usize,
    },
    /// Room for a result, which holds anything.
    Unset,
}

/// A linalg op: a body that is computed at each point of some loops.
#[derive(Debug, Default)]
pub struct Node {
    pub loops: Vec<Loop>,
    /// The inputs, and then what each result starts from. A result is laid out as its start is.
    pub operands: Vec<Operand>,
    /// Each uses only steps before it.
    pub steps: Vec<Step>,
    /// The step that gives each result.
    pub yields: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub size: u64,
    pub is_reduction: bool,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub source: Source,
    /// The position that the first point reads, and how far a step of each loop moves that.
    pub offset: u64,
    pub strides: Vec<u64>,
}

/// One scalar of a body.
#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    pub element: Element,
}

#[derive(Debug)]
pub enum StepKind {
    /// The element of this operand. That of a start is the result so far.
    Operand(usize),
    /// The index along this loop.
    Index(usize),
    Constant(Literal),
    /// The constant at this position of the launch.
    Argument(usize),
    /// An op of `arith` or `math` on earlier steps. Only a comparison has a predicate.
    Op {
        name: String,
        arguments: Vec<usize>,
        predicate: Option<i64>,
    },
}

impl Formula {
    /// What a buffer of the launch holds afterwards.
    pub fn stored_in(&self, buffer: usize) -> Source {
        let store = self.stores.iter().find(|(position, _)| *position == buffer);
        store.map_or(Source::Buffer(buffer), |(_, source)| *source)
    }

    /// Whether a body reads the constant at this position of the launch.
    pub(crate) fn reads_argument(&self, word: usize) -> bool {
        let mut steps = self.nodes.iter().flat_map(|node| &node.steps);
        steps.any(|step| matches!(step.kind, StepKind::Argument(it) if it == word))
    }

    /// Whether more than one of its nodes computes something.
    pub fn is_fused(&self) -> bool {
        let computes =
            |node: &&Node| node.steps.iter().any(|it| matches!(it.kind, StepKind::Op { .. }));
        self.nodes.iter().filter(computes).count() > 1
    }

    /// Returns the node's first result.
    pub(crate) fn add(&mut self, node: Node) -> Source {
        self.nodes.push(node);
        Source::Result { node: self.nodes.len() - 1, result: 0 }
    }
}

impl Node {
    /// The position of the first operand that a result starts from.
    pub fn first_start(&self) -> usize {
        self.operands.len() - self.yields.len()
    }

    /// How many points each element's reduction goes through.
    pub fn points(&self) -> u64 {
        let reduced = self.loops.iter().filter(|it| it.is_reduction);
        reduced.fold(1, |count, it| count.saturating_mul(it.size))
    }

    /// A step's op and its arguments. Both are empty for a step of another kind.
    pub fn op_of(&self, step: usize) -> (&str, &[usize]) {
        match &self.steps[step].kind {
            StepKind::Op { name, arguments, .. } => (name, arguments),
            _ => ("", &[]),
        }
    }

    /// The op that gives a result, and the step that it joins to that result's start. `None` unless
    /// that is all it does, and the step depends on no start.
    pub fn joined_to_start(&self, result: usize) -> Option<(&str, usize)> {
        let (name, &[a, b]) = self.op_of(self.yields[result]) else { return None };
        let start = self.first_start() + result;
        let is_start =
            |step: usize| matches!(self.steps[step].kind, StepKind::Operand(it) if it == start);
        let term = if is_start(a) { b } else { is_start(b).then_some(a)? };
        let is_free = self.operands_of(term).iter().all(|operand| *operand < self.first_start());
        is_free.then_some((name, term))
    }

    /// The two steps that one is the product of, if it is one.
    pub fn factors_of(&self, step: usize) -> Option<[usize; 2]> {
        let ("arith.mulf" | "arith.muli", &[left, right]) = self.op_of(step) else { return None };
        Some([left, right])
    }

    /// The steps that one needs, in order. It is itself the last.
    pub fn steps_for(&self, last: usize) -> Vec<usize> {
        let mut is_needed = vec![false; last + 1];
        is_needed[last] = true;
        for step in (0..=last).rev() {
            if is_needed[step] {
                self.op_of(step).1.iter().for_each(|argument| is_needed[*argument] = true);
            }
        }
        (0..=last).filter(|step| is_needed[*step]).collect()
    }

    /// The operands that a step depends on.
    pub fn operands_of(&self, step: usize) -> Vec<usize> {
        let operand = |step: usize| match self.steps[step].kind {
            StepKind::Operand(operand) => Some(operand),
            _ => None,
        };
        self.steps_for(step).into_iter().filter_map(operand).collect()
    }
}

/// Each of the functions that add a step returns its position.
impl Node {
    pub(crate) fn step(&mut self, kind: StepKind, element: &Element) -> usize {
        self.steps.push(Step { kind, element: element.clone() });
        self.steps.len() - 1
    }

    /// Adds an operand, and the step that reads it.
    pub(crate) fn read(&mut self, source: Source, strides: &[u64], element: &Element) -> usize {
        self.operands.push(Operand { source, offset: 0, strides: strides.into() });
        self.step(StepKind::Operand(self.operands.len() - 1), element)
    }

    pub(crate) fn op(&mut self, name: &str, arguments: &[usize], element: &Element) -> usize {
        let kind = StepKind::Op { name: name.into(), arguments: arguments.into(), predicate: None };
        self.step(kind, element)
    }

    /// One with no operand yet.
    pub(crate) fn over(loops: &[Loop]) -> Self {
        Self { loops: loops.into(), ..Self::default() }
    }

    /// The same, with a body that ends in this step.
    pub(crate) fn yielding(self, step: usize) -> Self {
        Self { yields: vec![step], ..self }
    }

    /// One whose `count` elements are all `literal`.
    pub(crate) fn filled(count: u64, literal: Literal, element: &Element) -> Self {
        let mut node = Self::over(&[Loop { size: count, is_reduction: false }]);
        node.read(Source::Unset, &[1], element);
        let value = node.step(StepKind::Constant(literal), element);
        node.yielding(value)
    }
}
