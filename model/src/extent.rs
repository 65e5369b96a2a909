//! Sets of sizes, and the conditions that they come from.

use crate::ir::Text;
use nanoserde::{DeBin, SerBin};

/// A position among a pattern's conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConditionId(pub(crate) usize);

/// A divisor and two limits, as they were written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, SerBin, DeBin)]
pub struct Bounds {
    pub multiple: Option<i64>,
    pub min: Option<i64>,
    pub max: Option<i64>,
}

impl Bounds {
    pub fn exactly(size: i64) -> Self {
        Self { multiple: None, min: Some(size), max: Some(size) }
    }

    /// The keys are those of the divisor and of the two limits.
    pub fn read(text: Text<'_>, keys: [&str; 3]) -> Self {
        let [multiple, min, max] = keys.map(|key| text.get(key).and_then(Text::int));
        Self { multiple, min, max }
    }

    pub fn admits(&self, size: i64) -> bool {
        self.multiple.is_none_or(|multiple| size.checked_rem(multiple) == Some(0))
            && self.min.is_none_or(|min| size >= min)
            && self.max.is_none_or(|max| size <= max)
    }

    /// Whether a matcher that knows this of a dynamic size can prove `wanted` of it.
    pub(crate) fn implies(&self, wanted: &Self) -> bool {
        wanted.multiple.is_none_or(|it| self.multiple.unwrap_or(1).checked_rem(it) == Some(0))
            && wanted.min.is_none_or(|least| self.min.is_some_and(|min| min >= least))
            && wanted.max.is_none_or(|most| self.max.is_some_and(|max| max <= most))
    }

    /// What holds of a size that is within these or within `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            multiple: self.multiple.zip(other.multiple).map(|(a, b)| greatest_common_divisor(a, b)),
            min: self.min.zip(other.min).map(|(a, b)| a.min(b)),
            max: self.max.zip(other.max).map(|(a, b)| a.max(b)),
        }
    }

    /// Its divisor, if that is one which no size has.
    pub fn impossible_divisor(&self) -> Option<i64> {
        self.multiple.filter(|multiple| *multiple <= 0)
    }
}

/// The sizes that one dimension may have. None is below 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub multiple: i64,
    pub min: i64,
    pub max: Option<i64>,
    /// The conditions that narrowed it.
    pub sources: Vec<ConditionId>,
}

impl Default for Extent {
    fn default() -> Self {
        Self { multiple: 1, min: 1, max: None, sources: Vec::new() }
    }
}

impl From<Bounds> for Extent {
    fn from(bounds: Bounds) -> Self {
        let multiple = bounds.multiple.filter(|multiple| *multiple > 0).unwrap_or(1);
        Self { multiple, min: bounds.min.unwrap_or(1).max(1), max: bounds.max, sources: Vec::new() }
    }
}

impl Extent {
    pub fn of(bounds: Bounds, source: ConditionId) -> Self {
        Self { sources: vec![source], ..bounds.into() }
    }

    /// The sizes that both admit.
    pub fn meet(&self, other: &Self) -> Self {
        let shared = greatest_common_divisor(self.multiple, other.multiple);
        Self {
            multiple: (self.multiple / shared).saturating_mul(other.multiple),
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

    pub fn admits(&self, size: i64) -> bool {
        self.at_least(size) == Some(size)
    }

    pub fn is_empty(&self) -> bool {
        self.smallest().is_none()
    }

    pub fn smallest(&self) -> Option<i64> {
        self.at_least(1)
    }

    pub fn second_smallest(&self) -> Option<i64> {
        self.at_least(self.smallest()?.checked_add(1)?)
    }

    /// The greatest size that it admits, if it has an upper limit.
    pub fn largest(&self) -> Option<i64> {
        self.max.map(|max| max - max % self.multiple)
    }

    /// Its size, if it admits just one.
    pub fn fixed(&self) -> Option<i64> {
        self.smallest().filter(|_| self.second_smallest().is_none())
    }

    /// Whether `other` admits every size that this does.
    pub fn is_within(&self, other: &Self) -> bool {
        let Some(smallest) = self.smallest() else { return true };
        let is_below_limit = match (self.largest(), other.max) {
            (_, None) => true,
            (Some(largest), Some(limit)) => largest <= limit,
            (None, Some(_)) => false,
        };
        other.admits(smallest)
            && self.second_smallest().is_none_or(|second| other.admits(second))
            && is_below_limit
    }
}

pub fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
