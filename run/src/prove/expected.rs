//! The terms that a formula gives for some elements of a buffer.

use super::batch::Places;
use super::recipe::{Recipe, Reduction, Work};
use ukembed_emulate::{Algebra, Factors, Format, SymbolBuffer, Term};
use ukembed_probes::formula::Source;

/// About so many terms are computed at once.
const BATCH: usize = 1 << 14;
/// Each line of one side is multiplied with each of the other, unless under one in so many is wanted.
const MOST_WASTE: usize = 16;

pub(super) struct Expected<'a> {
    pub recipe: &'a Recipe<'a>,
    pub algebra: &'a Algebra,
    pub buffers: &'a [SymbolBuffer],
    pub should_stop: &'a dyn Fn() -> bool,
}

/// Each function gives `None` if the time ran out, or if an element is not defined.
impl Expected<'_> {
    /// What a buffer should hold afterwards.
    pub(super) fn stored(&self, buffer: usize, positions: &[u64]) -> Option<Vec<Term>> {
        self.elements(self.recipe.formula.stored_in(buffer), positions)
    }

    fn elements(&self, source: Source, positions: &[u64]) -> Option<Vec<Term>> {
        match source {
            Source::Buffer(buffer) => Some(self.algebra.inputs(&self.buffers[buffer], positions)),
            Source::Result { node, result } => self.results(node, result, positions),
            Source::Unset => None,
        }
    }

    fn results(&self, number: usize, result: usize, positions: &[u64]) -> Option<Vec<Term>> {
        let (node, recipe) = (&self.recipe.formula.nodes[number], &self.recipe.nodes[number]);
        let (work, format) = &recipe.steps[node.yields[result]];
        if let Work::Constant(bits) = work {
            return Some(vec![self.algebra.constant(*format, *bits); positions.len()]);
        }
        let places = Places::of_elements(node, result, positions);
        let starts = || self.elements(node.operands[node.first_start() + result].source, positions);
        let algebra = self.algebra;
        match recipe.reductions[result] {
            Reduction::None => self.step(number, node.yields[result], &places, &Places::START),
            Reduction::Sum { term, factors } => {
                let products =
                    factors.and_then(|it| self.sums_of_products(number, it, *format, &places));
                let mut sums = starts()?;
                match products {
                    Some(products) => algebra.add_each(&mut sums, &products),
                    None => self.fold(number, term, &places, &mut |terms| {
                        algebra.add_each(&mut sums, terms)
                    })?,
                }
                Some(sums)
            }
            Reduction::Extreme(extreme, member) => {
                let mut all = starts()?;
                self.fold(number, member, &places, &mut |terms| {
                    all.iter_mut().zip(terms).for_each(|(so_far, term)| {
                        *so_far = algebra.extreme(extreme, *so_far, *term)
                    });
                })?;
                Some(all)
            }
        }
    }

    /// One step of a node's body: by point, and then by place.
    fn step(
        &self,
        number: usize,
        step: usize,
        places: &Places,
        points: &Places,
    ) -> Option<Vec<Term>> {
        let node = &self.recipe.formula.nodes[number];
        let count = places.count * points.count;
        let mut computed = vec![Vec::new(); step + 1];
        for step in node.steps_for(step) {
            let (work, format) = &self.recipe.nodes[number].steps[step];
            computed[step] = match work {
                Work::Constant(bits) => vec![self.algebra.constant(*format, *bits); count],
                Work::Operand(operand) => {
                    let operand = &node.operands[*operand];
                    self.elements(operand.source, &places.positions(points, operand))?
                }
                Work::Conversion(argument) => {
                    let mut terms = Vec::clone(&computed[*argument]);
                    self.algebra.convert_each(&mut terms, *format);
                    terms
                }
                Work::Extreme(extreme, [a, b]) => {
                    let both = computed[*a].iter().zip(&computed[*b]);
                    both.map(|(a, b)| self.algebra.extreme(*extreme, *a, *b)).collect()
                }
                Work::Op(operation, arguments) => {
                    let [a, b, c] = [0, 1, 2].map(|it| &computed[arguments[it % arguments.len()]]);
                    let all = a.iter().zip(b).zip(c);
                    all.map(|((a, b), c)| operation(self.algebra, [*a, *b, *c], *format)).collect()
                }
            };
        }
        computed.pop()
    }

    /// Calls `then` with each stretch of a node's reduction.
    fn in_stretches(
        &self,
        number: usize,
        length: usize,
        then: &mut dyn FnMut(&Places) -> Option<()>,
    ) -> Option<()> {
        let node = &self.recipe.formula.nodes[number];
        (0..node.points()).step_by(length).try_for_each(|first| {
            let points = Places::of_points(node, first..node.points().min(first + length as u64));
            then(&points).filter(|()| !(self.should_stop)())
        })
    }

    /// Calls `take` for each point, with a step's term at each place.
    fn fold(
        &self,
        number: usize,
        step: usize,
        places: &Places,
        take: &mut dyn FnMut(&[Term]),
    ) -> Option<()> {
        self.in_stretches(number, BATCH.div_ceil(places.count), &mut |points| {
            self.step(number, step, places, points)?.chunks(places.count).for_each(&mut *take);
            Some(())
        })
    }

    /// The quick way for a tile, in which many results share each line of factors. It is also `None`
    /// where they do not.
    fn sums_of_products(
        &self,
        number: usize,
        factors: [usize; 2],
        format: Format,
        places: &Places,
    ) -> Option<Vec<Term>> {
        let node = &self.recipe.formula.nodes[number];
        let lines_of = |factor: usize| {
            let operands =
                Vec::from_iter(node.operands_of(factor).iter().map(|it| &node.operands[*it]));
            places.lines(&operands, Factors::LINES as u64)
        };
        let sides = [lines_of(factors[0])?, lines_of(factors[1])?];
        let [rows, columns] = sides.each_ref().map(|side| side.places.count);
        if rows * columns > MOST_WASTE * places.count {
            return None;
        }
        let mut sums = vec![self.algebra.constant(format, 0); rows * columns];
        let mut products = sums.clone();
        let mut both = [Factors::default(), Factors::default()];
        self.in_stretches(number, Factors::LONGEST, &mut |points| {
            for ((side, step), factors) in sides.iter().zip(factors).zip(&mut both) {
                let mut terms = self.step(number, step, &side.places, points)?;
                factors.set(self.algebra, &mut terms, side.places.count, format);
            }
            self.algebra.sums_of_products(both.each_ref(), 1, format, &mut products);
            self.algebra.add_each(&mut sums, &products);
            Some(())
        })?;
        let pairs = sides[0].numbers.iter().zip(&sides[1].numbers);
        Some(pairs.map(|(row, column)| sums[row * columns + column]).collect())
    }
}
