//! Finding, among thousands of patterns, the few that may match the same op as a given one.
//!
//! Each pattern is a box with a side for each thing that it fixes or bounds. Patterns whose boxes
//! are apart share no op. The boxes are kept in a tree in which each node encloses those below it.

use crate::condition::Test;
use crate::extent::Extent;
use crate::pattern::Pattern;
use crate::space::Space;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Axis {
    Name,
    Contraction,
    Fill,
    Rank(usize),
    Element(usize),
    /// An operand's dimension, or the product of several.
    Size(usize, Vec<i64>),
}

/// The least and the greatest value on one axis.
struct Side {
    axis: Axis,
    low: i64,
    high: i64,
}

/// On an axis for which it has no side, it is open.
#[derive(Default)]
struct Region(Vec<Side>);

impl Region {
    fn of(pattern: &Pattern, space: &Space) -> Self {
        let mut region = Self::default();
        for (_, test) in pattern.tests() {
            match test {
                Test::Name(op) => region.fix(Axis::Name, &op.name),
                Test::Contraction(contraction) => region.fix(Axis::Contraction, contraction),
                Test::Fill(fill) => region.fix(Axis::Fill, &fill.text),
                Test::Size(test) if !test.negated => {
                    if let Some(operand) = test.slot.and_then(|slot| pattern.operand_like(slot)) {
                        region.bound(Axis::Size(operand, test.dims.clone()), &test.bounds.into());
                    }
                }
                _ => {}
            }
        }
        for (operand, (element, _)) in &space.elements {
            region.fix(Axis::Element(*operand), element);
        }
        for (operand, extents) in &space.operands {
            region.fix(Axis::Rank(*operand), &extents.len());
            for (dim, extent) in (0..).zip(extents) {
                region.bound(Axis::Size(*operand, vec![dim]), &space.extents[*extent]);
            }
        }
        region
    }

    /// Things with no order are put on their axis by their hash.
    fn fix(&mut self, axis: Axis, value: &impl Hash) {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        let point = hasher.finish().cast_signed();
        self.0.retain(|side| side.axis != axis);
        self.0.push(Side { axis, low: point, high: point });
    }

    fn bound(&mut self, axis: Axis, extent: &Extent) {
        let low = extent.smallest().unwrap_or(extent.min);
        let high = extent.largest().unwrap_or(i64::MAX);
        match self.0.iter_mut().find(|side| side.axis == axis) {
            Some(side) => *side = Side { axis, low: low.max(side.low), high: high.min(side.high) },
            None => self.0.push(Side { axis, low, high }),
        }
    }

    fn side(&self, axis: &Axis) -> Option<&Side> {
        self.0.iter().find(|side| side.axis == *axis)
    }

    fn touches(&self, other: &Self) -> bool {
        self.0
            .iter()
            .all(|a| other.side(&a.axis).is_none_or(|b| a.low <= b.high && b.low <= a.high))
    }

    fn enclosing(&self, other: &Self) -> Self {
        let mut shared = Vec::new();
        for Side { axis, low, high } in &self.0 {
            if let Some(it) = other.side(axis) {
                shared.push(Side {
                    axis: axis.clone(),
                    low: it.low.min(*low),
                    high: it.high.max(*high),
                });
            }
        }
        Self(shared)
    }
}

struct Node {
    region: Region,
    /// The least position of a pattern below it. For a leaf, that of its own.
    first: usize,
    /// None, or two.
    children: Vec<Node>,
}

impl Node {
    /// `leaves` is not empty.
    fn over(mut leaves: Vec<Self>) -> Self {
        if leaves.len() == 1 {
            return leaves.remove(0);
        }
        if let Some(axis) = most_varied_axis(&leaves) {
            leaves.sort_by_cached_key(|leaf| leaf.region.side(&axis).map(|it| (it.low, it.high)));
        }
        let upper = Self::over(leaves.split_off(leaves.len() / 2));
        let lower = Self::over(leaves);
        let region = lower.region.enclosing(&upper.region);
        let first = lower.first.min(upper.first);
        let children =
            if lower.first < upper.first { vec![lower, upper] } else { vec![upper, lower] };
        Self { region, first, children }
    }

    fn find<T>(
        &self,
        region: &Region,
        before: usize,
        accept: &mut impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        if self.first >= before || !self.region.touches(region) {
            return None;
        }
        if self.children.is_empty() {
            return accept(self.first);
        }
        self.children.iter().find_map(|child| child.find(region, before, accept))
    }
}

/// The axis on which most of the regions end, at different places.
fn most_varied_axis(leaves: &[Node]) -> Option<Axis> {
    let mut ends: Vec<(&Axis, HashSet<i64>)> = Vec::new();
    for leaf in leaves {
        for side in &leaf.region.0 {
            match ends.iter_mut().find(|(axis, _)| **axis == side.axis) {
                Some((_, known)) => drop(known.insert(side.high)),
                None => ends.push((&side.axis, HashSet::from([side.high]))),
            }
        }
    }
    ends.iter().map(|(axis, ends)| (ends.len(), *axis)).max().map(|(_, axis)| axis.clone())
}

pub struct PatternIndex(Option<Node>);

impl PatternIndex {
    pub fn new<'a>(patterns: impl Iterator<Item = (&'a Pattern, &'a Space)>) -> Self {
        let leaf = |(first, (pattern, space))| Node {
            region: Region::of(pattern, space),
            first,
            children: Vec::new(),
        };
        let leaves: Vec<_> = patterns.enumerate().map(leaf).collect();
        Self((!leaves.is_empty()).then(|| Node::over(leaves)))
    }

    /// Offers `accept` the position of each pattern below `before` that may share an op with this
    /// one, until it takes one.
    pub fn find<T>(
        &self,
        (pattern, space): (&Pattern, &Space),
        before: usize,
        mut accept: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        self.0.as_ref()?.find(&Region::of(pattern, space), before, &mut accept)
    }
}
