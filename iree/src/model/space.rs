//! The shapes that a pattern matches.

use super::{INNER_TILED, Pattern, ShapeRule, SizeRule};
use crate::ir::{Loc, Shaped};
use std::collections::BTreeMap;

/// The sizes that one dimension may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub multiple: i64,
    pub min: i64,
    pub max: Option<i64>,
    /// The rules that narrowed it.
    pub sources: Vec<Loc>,
}

impl Default for Extent {
    fn default() -> Self {
        Self { multiple: 1, min: 1, max: None, sources: Vec::new() }
    }
}

impl Extent {
    pub fn of(rule: &SizeRule) -> Self {
        let multiple = rule.multiple.filter(|multiple| *multiple > 0).unwrap_or(1);
        Self { multiple, min: rule.min.unwrap_or(1).max(1), max: rule.max, sources: vec![rule.at] }
    }

    /// The sizes that both admit.
    pub fn meet(&self, other: &Self) -> Self {
        let (mut a, mut b) = (self.multiple, other.multiple);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        Self {
            multiple: (self.multiple / a).saturating_mul(other.multiple),
            min: self.min.max(other.min),
            max: self.max.into_iter().chain(other.max).min(),
            sources: [&self.sources[..], &other.sources].concat(),
        }
    }

    /// The smallest size that it admits, from `least` up.
    pub fn at_least(&self, least: i64) -> Option<i64> {
        let size = ((self.min.max(least) - 1) / self.multiple + 1).checked_mul(self.multiple)?;
        self.max.is_none_or(|max| size <= max).then_some(size)
    }

    pub fn smallest(&self) -> Option<i64> {
        self.at_least(1)
    }

    /// The second smallest size that it admits.
    pub fn next(&self) -> Option<i64> {
        self.at_least(self.smallest()?.checked_add(1)?)
    }

    /// Its size, if it admits just one.
    pub fn fixed(&self) -> Option<i64> {
        self.smallest().filter(|_| self.next().is_none())
    }
}

/// One extent for each loop of the root op, and one for each operand dimension that is no loop.
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub extents: Vec<Extent>,
    /// How many of the extents are loops. With 0, the op's structure is not known.
    pub loops: usize,
    /// For each operand of known rank, the extent of each dimension.
    pub operands: BTreeMap<usize, Vec<usize>>,
    pub elements: BTreeMap<usize, (String, Loc)>,
    /// Shape rules that disagree with another rule about rank, element type or size, and that one's place.
    pub conflicts: Vec<(usize, Loc)>,
}

impl Space {
    pub fn of(pattern: &Pattern) -> Self {
        let mut space = Self::default();
        let mut ranked_at = BTreeMap::new();
        if let Some(contraction) = &pattern.contraction {
            space.set_loops(contraction.maps.iter().map(|map| map.loops).max().unwrap_or(0));
            for (operand, map) in contraction.maps.iter().enumerate() {
                space.set_operand(operand, map.results.iter().copied());
                ranked_at.insert(operand, contraction.at);
            }
            space.elements.extend(
                contraction
                    .elements
                    .iter()
                    .map(|(operand, element)| (*operand, (element.clone(), contraction.at))),
            );
        }
        let is_data_tiled = pattern.root_name.as_deref() == Some(INNER_TILED) && space.loops == 0;
        if is_data_tiled
            && pattern
                .config()
                .is_some_and(|config| config.tile.is_some_and(|tile| tile.len() == 3))
        {
            space.set_loops(3);
        }
        for (i, rule) in pattern.shapes.iter().enumerate() {
            if !space.operands.contains_key(&rule.operand) {
                space.set_rank(pattern, rule.operand, rule.shape.dims.len());
            }
            let ranked_at = *ranked_at.entry(rule.operand).or_insert(rule.at);
            let (element, typed_at) =
                space.elements.entry(rule.operand).or_insert((rule.shape.element.clone(), rule.at));
            let dims = space.operands[&rule.operand].clone();
            if dims.len() != rule.shape.dims.len() || *element != rule.shape.element {
                space
                    .conflicts
                    .push((i, if *element == rule.shape.element { ranked_at } else { *typed_at }));
                continue;
            }
            let clashes = |other: &&ShapeRule| {
                let mut sizes = other.shape.dims.iter().zip(&rule.shape.dims);
                other.operand == rule.operand
                    && other.shape.dims.len() == dims.len()
                    && sizes.any(|(a, b)| a.is_some() && b.is_some() && a != b)
            };
            if let Some(other) = pattern.shapes[..i].iter().find(clashes) {
                space.conflicts.push((i, other.at));
                continue;
            }
            for (extent, size) in
                dims.iter().zip(&rule.shape.dims).filter(|(_, size)| size.is_some())
            {
                space.narrow(
                    *extent,
                    &SizeRule {
                        min: *size,
                        max: *size,
                        ..SizeRule::new(rule.at, None, Vec::new())
                    },
                );
            }
        }
        let named_rank = match pattern.root_name.as_deref() {
            Some("linalg.matmul") => Some(2),
            Some("linalg.batch_matmul") => Some(3),
            Some("linalg.mmt4d") => Some(4),
            _ => None,
        };
        for (operand, rank) in (0..3).zip(named_rank.into_iter().cycle()) {
            if !space.operands.contains_key(&operand) {
                space.set_rank(pattern, operand, rank);
            }
        }
        for rule in pattern.sizes.iter().filter(|rule| !rule.negated) {
            if let Some([extent]) = space.extents_of(pattern, rule).as_deref() {
                space.narrow(*extent, rule);
            }
        }
        space
    }

    fn set_loops(&mut self, loops: usize) {
        self.loops = loops;
        self.extents = vec![Extent::default(); loops];
    }

    fn set_operand(&mut self, operand: usize, loops: impl Iterator<Item = Option<usize>>) {
        let mut own = || (self.extents.push(Extent::default()), self.extents.len() - 1).1;
        let dims = loops.map(|index| index.unwrap_or_else(&mut own)).collect();
        self.operands.insert(operand, dims);
    }

    /// Gives an operand that no map describes its dimensions.
    pub fn set_rank(&mut self, pattern: &Pattern, operand: usize, rank: usize) {
        let outer = self.outer_loops(pattern, operand);
        self.set_operand(operand, (0..rank).map(|dim| outer?.get(dim).copied()));
    }

    /// Data tiling gives each operand two outer dimensions that count tiles: M or N and then K for
    /// the inputs, which alternate, and M and N for the accumulator.
    fn outer_loops(&self, pattern: &Pattern, operand: usize) -> Option<[usize; 2]> {
        let count =
            pattern.operand_count.filter(|_| self.loops == 3 && pattern.contraction.is_none())?;
        Some(if operand + 1 == count { [0, 1] } else { [operand % 2, 2] })
    }

    fn narrow(&mut self, extent: usize, rule: &SizeRule) {
        self.extents[extent] = self.extents[extent].meet(&Extent::of(rule));
    }

    /// The extents that a rule is about, if they are known.
    pub fn extents_of(&self, pattern: &Pattern, rule: &SizeRule) -> Option<Vec<usize>> {
        let operand = rule.operand?;
        let outer = self.outer_loops(pattern, operand);
        let dims = self
            .operands
            .get(&operand)
            .map(Vec::as_slice)
            .or(outer.as_ref().map(|outer| &outer[..]))?;
        rule.dims.iter().map(|dim| dims.get(usize::try_from(*dim).ok()?).copied()).collect()
    }

    /// Whether these sizes, one for each extent, pass every size rule.
    pub fn admits(&self, pattern: &Pattern, sizes: &[i64]) -> bool {
        let within = self
            .extents
            .iter()
            .zip(sizes)
            .all(|(extent, size)| extent.at_least(*size) == Some(*size));
        within
            && pattern.sizes.iter().all(|rule| {
                let extents = self.extents_of(pattern, rule);
                extents.is_some_and(|extents| {
                    rule.admits(extents.iter().fold(1, |size, i| sizes[*i].saturating_mul(size)))
                })
            })
    }

    /// The smallest sizes that pass every rule and are no less than `least`, if a short search finds any.
    pub fn witness(&self, pattern: &Pattern, least: &[i64]) -> Option<Vec<i64>> {
        let least = self.extents.iter().zip(least.iter().chain(std::iter::repeat(&1)));
        let mut sizes =
            least.map(|(extent, least)| extent.at_least(*least)).collect::<Option<Vec<_>>>()?;
        // Extents hold the plain rules. For a product or a negation, grow a dimension until it passes.
        for rule in pattern.sizes.iter().filter(|rule| rule.negated || rule.dims.len() > 1) {
            let extents = self.extents_of(pattern, rule)?;
            for _ in 0..64 {
                let size = extents.iter().fold(1, |size: i64, i| size.saturating_mul(sizes[*i]));
                if rule.admits(size) {
                    break;
                }
                let wanted = if rule.negated {
                    rule.max.and_then(|max| max.checked_add(1))
                } else {
                    rule.min
                };
                let (i, grown) = extents.iter().rev().find_map(|i| {
                    let needed = wanted
                        .map_or(0, |wanted| (wanted.max(1) - 1) / (size / sizes[*i]).max(1) + 1);
                    Some((*i, self.extents[*i].at_least(needed.max(sizes[*i].checked_add(1)?))?))
                })?;
                sizes[i] = grown;
            }
        }
        self.admits(pattern, &sizes).then_some(sizes)
    }

    /// An operand's type when the extents have these sizes.
    pub fn shape(&self, operand: usize, sizes: &[Option<i64>]) -> Option<Shaped> {
        let dims = self.operands.get(&operand)?.iter().map(|extent| sizes[*extent]).collect();
        Some(Shaped { dims, element: self.elements.get(&operand)?.0.clone() })
    }
}

#[test]
fn extents_agree_with_counting() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut maybe = |high| rng.bool().then(|| rng.i64(1..high));
        let rules = [(); 2].map(|()| SizeRule {
            multiple: maybe(9),
            min: maybe(40),
            max: maybe(90),
            ..SizeRule::new(Loc::default(), None, Vec::new())
        });
        let mut admitted = (1..400).filter(|size| rules.iter().all(|rule| rule.admits(*size)));
        let extent = Extent::of(&rules[0]).meet(&Extent::of(&rules[1]));
        assert_eq!(
            (extent.smallest(), extent.next()),
            (admitted.next(), admitted.next()),
            "{rules:?}"
        );
    }
}
