//! The shapes that a pattern matches.

use crate::condition::{SizeTest, Test, TypeTest};
use crate::extent::{Bounds, ConditionId, Extent};
use crate::op::OpKind;
use crate::pattern::Pattern;
use crate::types::{Element, Shaped, Type};
use std::collections::BTreeMap;

/// A data-tiled op has M, N and K, each of which counts tiles.
const DATA_TILED_LOOPS: usize = 3;
/// How many sizes a search tries for one test before it gives up.
const TRIES: usize = 64;

/// One extent for each loop of the root, and one for each dimension of an operand that is no loop.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub extents: Vec<Extent>,
    /// How many of the extents are loops. With 0, the op's structure is not known.
    pub loops: usize,
    /// For each operand of known rank, the extent of each dimension.
    pub operands: BTreeMap<usize, Vec<usize>>,
    /// For each operand whose element type is known, that type and the condition that gives it.
    pub elements: BTreeMap<usize, (Element, ConditionId)>,
    pub conflicts: Vec<Conflict>,
    tests: Vec<PlacedTest>,
}

/// A size test, and the extents that it is about if those are known.
#[derive(Clone, Debug)]
struct PlacedTest {
    id: ConditionId,
    test: SizeTest,
    extents: Option<Vec<usize>>,
}

/// A test of an operand's type that an earlier condition rules out.
#[derive(Clone, Copy, Debug)]
pub struct Conflict {
    pub operand: usize,
    pub test: ConditionId,
    pub earlier: ConditionId,
}

impl Space {
    pub fn of(pattern: &Pattern) -> Self {
        let mut builder = Builder { pattern, space: Self::default(), data_tiled_operands: None };
        builder.add_loops();
        for (id, test) in pattern.type_tests() {
            builder.add_type(id, test);
        }
        builder.add_ranks_of_named_op();
        for (id, test) in pattern.size_tests() {
            builder.add_size(id, test);
        }
        builder.space
    }

    pub fn narrow(&mut self, extent: usize, to: &Extent) {
        self.extents[extent] = self.extents[extent].meet(to);
    }

    /// The extents that a size test is about, if they are known.
    pub fn extents_of(&self, test: ConditionId) -> Option<&[usize]> {
        self.tests.iter().find(|placed| placed.id == test)?.extents.as_deref()
    }

    /// Whether it is certain, without a search, that no sizes pass.
    pub fn is_empty(&self) -> bool {
        !self.conflicts.is_empty() || self.extents.iter().any(Extent::is_empty)
    }

    /// Small sizes that pass every test and are no less than `least`, if a short search finds any.
    pub fn witness(&self, least: &[i64]) -> Option<Vec<i64>> {
        let mut sizes = Vec::new();
        for (i, extent) in self.extents.iter().enumerate() {
            sizes.push(extent.at_least(least.get(i).copied().unwrap_or(1))?);
        }
        // The extents hold the plain tests. For each other, grow a dimension until it passes, and
        // go round again, since that can break an earlier one.
        for _ in 0..TRIES {
            let is_failing = |PlacedTest { test, extents, .. }: &&PlacedTest| {
                extents.as_ref().is_none_or(|extents| !test.admits(product(extents, &sizes)))
            };
            let Some(failing) = self.tests.iter().find(is_failing) else { return Some(sizes) };
            self.grow(&mut sizes, &failing.test, failing.extents.as_ref()?)?;
        }
        None
    }

    /// A witness in which each extent in turn has the first of its wishes that is still admitted.
    pub fn grant(&self, wishes: &dyn Fn(usize) -> Vec<i64>) -> Option<Vec<i64>> {
        let mut least = vec![1; self.extents.len()];
        for index in 0..least.len() {
            for wish in [wishes(index), vec![1]].concat() {
                least[index] = wish;
                if self.witness(&least).is_some() {
                    break;
                }
            }
        }
        self.witness(&least)
    }

    /// The space in which each extent that is given a size has just that, if it has a witness.
    pub fn with_sizes(&self, sizes: &[Option<i64>]) -> Option<Self> {
        let mut narrowed = self.clone();
        for (index, size) in sizes.iter().enumerate() {
            if let Some(size) = size {
                narrowed.narrow(index, &Bounds::exactly(*size).into());
            }
        }
        narrowed.witness(&[]).map(|_| narrowed)
    }

    /// Whether a test that `is_wanted` is about this extent.
    pub fn has_test_of(&self, extent: usize, is_wanted: fn(&SizeTest) -> bool) -> bool {
        let is_about =
            |it: &PlacedTest| it.extents.as_ref().is_some_and(|all| all.contains(&extent));
        self.tests.iter().any(|placed| is_wanted(&placed.test) && is_about(placed))
    }

    /// Enlarges one of the sizes that `test` is about, to where it may pass.
    fn grow(&self, sizes: &mut [i64], test: &SizeTest, extents: &[usize]) -> Option<()> {
        let size = product(extents, sizes);
        let bounds = test.bounds;
        let wanted = match (test.negated, bounds.multiple) {
            (true, Some(_)) => size.checked_add(1)?,
            (true, None) => bounds.max?.checked_add(1)?,
            (false, _) => bounds.min.filter(|min| *min > size)?,
        };
        for index in extents.iter().rev() {
            let extent = &self.extents[*index];
            let others = (size / sizes[*index]).max(1);
            let needed = (wanted.max(1) - 1) / others + 1;
            // If this one cannot go all the way, the next may do the rest.
            let grown = extent.at_least(needed).or(extent.largest());
            if let Some(grown) = grown.filter(|grown| *grown > sizes[*index]) {
                sizes[*index] = grown;
                return Some(());
            }
        }
        None
    }

    /// An operand's type when the extents have these sizes.
    pub fn shape(&self, operand: usize, sizes: &[Option<i64>]) -> Option<Shaped> {
        let dims = self.operands.get(&operand)?.iter().map(|extent| sizes[*extent]).collect();
        Some(Shaped { dims, element: self.elements.get(&operand)?.0.clone() })
    }

    /// The like for each operand whose rank and element type are known.
    pub fn shapes(&self, sizes: &[Option<i64>]) -> Vec<Shaped> {
        self.operands.keys().filter_map(|operand| self.shape(*operand, sizes)).collect()
    }
}

fn product(extents: &[usize], sizes: &[i64]) -> i64 {
    extents.iter().fold(1, |size, extent| sizes[*extent].saturating_mul(size))
}

struct Builder<'a> {
    pattern: &'a Pattern,
    space: Space,
    /// How many operands the root has, if it is data-tiled.
    data_tiled_operands: Option<usize>,
}

impl Builder<'_> {
    fn add_loops(&mut self) {
        let pattern = self.pattern;
        if let Some((id, contraction)) = pattern.contraction() {
            self.set_loops(contraction.maps.iter().map(|map| map.loops).max().unwrap_or(0));
            for (operand, map) in contraction.maps.iter().enumerate() {
                self.set_dimensions(operand, &map.results);
            }
            for (operand, element) in &contraction.elements {
                self.space.elements.insert(*operand, (element.clone(), id));
            }
        } else if pattern.root_kind() == Some(OpKind::DataTiled) {
            // Only its tile tells that the op has no batch loops.
            let tile = pattern.config().and_then(|config| config.tile.as_ref());
            if tile.is_some_and(|tile| tile.len() == DATA_TILED_LOOPS) {
                self.set_loops(DATA_TILED_LOOPS);
                self.data_tiled_operands = pattern.operand_count();
            }
        }
    }

    fn set_loops(&mut self, loops: usize) {
        self.space.loops = loops;
        self.space.extents = vec![Extent::default(); loops];
    }

    /// Each dimension is a loop, or with `None` an extent of its own.
    fn set_dimensions(&mut self, operand: usize, loops: &[Option<usize>]) {
        let mut dims = Vec::new();
        for index in loops {
            dims.push(index.unwrap_or(self.space.extents.len()));
            if index.is_none() {
                self.space.extents.push(Extent::default());
            }
        }
        self.space.operands.insert(operand, dims);
    }

    /// Gives an operand its dimensions, unless it has them.
    fn set_rank(&mut self, operand: usize, rank: usize) {
        if !self.space.operands.contains_key(&operand) {
            let outer = self.outer_loops(operand);
            let loops: Vec<_> = (0..rank).map(|dim| outer.get(dim).copied()).collect();
            self.set_dimensions(operand, &loops);
        }
    }

    /// Data tiling gives each operand two outer dimensions that count tiles: M or N and then K for
    /// the inputs, which alternate, and M and N for the accumulator.
    fn outer_loops(&self, operand: usize) -> Vec<usize> {
        match self.data_tiled_operands {
            None => Vec::new(),
            Some(count) if operand + 1 == count => vec![0, 1],
            Some(_) => vec![operand % 2, 2],
        }
    }

    fn add_type(&mut self, id: ConditionId, test: &TypeTest) {
        let Some(operand) = self.pattern.operand_like(test.slot) else { return };
        let Some(shape) = &test.wanted.shape else { return };
        if let Some(earlier) = self.ruled_out_by(id, operand, &test.wanted) {
            self.space.conflicts.push(Conflict { operand, test: id, earlier });
            return;
        }
        self.set_rank(operand, shape.rank());
        self.space.elements.entry(operand).or_insert((shape.element.clone(), id));
        for (extent, size) in self.space.operands[&operand].clone().into_iter().zip(&shape.dims) {
            if let Some(size) = size {
                self.space.narrow(extent, &Extent::of(Bounds::exactly(*size), id));
            }
        }
    }

    /// The contraction, or an earlier type test, that gives the operand another type.
    fn ruled_out_by(&self, id: ConditionId, operand: usize, wanted: &Type) -> Option<ConditionId> {
        let shape = wanted.shape.as_ref()?;
        let rank = shape.rank();
        let disagrees = |(other, condition): &(ConditionId, &Test)| match condition {
            Test::Contraction(contraction) => {
                contraction.element(operand).is_some_and(|element| *element != shape.element)
                    || contraction.maps.get(operand).is_some_and(|map| map.results.len() != rank)
            }
            Test::Type(earlier) => {
                *other < id
                    && self.pattern.operand_like(earlier.slot) == Some(operand)
                    && earlier.wanted.shape.is_some()
                    && !earlier.wanted.is_compatible(wanted)
            }
            _ => false,
        };
        self.pattern.tests().find(disagrees).map(|(other, _)| other)
    }

    fn add_ranks_of_named_op(&mut self) {
        if let Some(OpKind::Contraction { rank: Some(rank) }) = self.pattern.root_kind() {
            // It has two inputs and an accumulator.
            (0..3).for_each(|operand| self.set_rank(operand, rank));
        }
    }

    fn add_size(&mut self, id: ConditionId, test: &SizeTest) {
        let extents = self.extents_of(test);
        if let (Some([extent]), true) = (extents.as_deref(), test.is_plain()) {
            self.space.narrow(*extent, &Extent::of(test.bounds, id));
        }
        self.space.tests.push(PlacedTest { id, test: test.clone(), extents });
    }

    fn extents_of(&self, test: &SizeTest) -> Option<Vec<usize>> {
        let operand = self.pattern.operand_like(test.slot?)?;
        let outer = self.outer_loops(operand);
        let dims = self.space.operands.get(&operand).unwrap_or(&outer);
        test.dims.iter().map(|dim| dims.get(usize::try_from(*dim).ok()?).copied()).collect()
    }
}
