//! A record of how each term was made, which a fingerprint does not show.
//!
//! It explains a result that is known to be wrong, and is no part of a proof. So it goes on where a proof
//! ends: what no rule covers is a value that is made of its operands. `moves` follows the inputs that are
//! *watched* through memory, and `chains` keeps matrix instructions in little room.

mod chains;
mod moves;

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::BuildHasherDefault;

pub use moves::{Move, Step};

use super::algebra::{Algebra, Function};
use super::cell::Cell;
use super::operand::Operand;
use super::rule::{Lane, format_of};
use super::term::{Kind, Term};
use crate::Place;
use crate::memory::NumberHasher;

/// Past this many values, no more are recorded.
const MOST_VALUES: usize = 1 << 21;

pub type ByValue<T> = HashMap<Value, T, BuildHasherDefault<NumberHasher>>;

/// A term, whatever its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u64);

#[derive(Clone, Debug)]
pub enum Making {
    Constant,
    /// An input that is watched.
    Input,
    Sum([Value; 2]),
    Product([Value; 2]),
    /// Such as a rounding.
    Function(Value),
    /// A maximum or a minimum, or what no rule covers.
    Other(Box<[Value]>),
    /// The same number, once a load or a store has carried it.
    Moved(Value, Move),
    /// One sum of matrix instructions, which [`Trace::products`] spells out.
    Products {
        chain: usize,
        slot: usize,
    },
}

#[derive(Default)]
pub struct Trace {
    /// Each comes after those that it is made of, unless one of those is `Products`.
    values: Vec<(Value, Making)>,
    positions: ByValue<usize>,
    chains: chains::Chains,
    accesses: moves::Accesses,
}

impl Value {
    /// Stands for each term that is lost.
    pub const UNKNOWN: Self = Self(u64::MAX);

    pub(super) fn of_fingerprint(fingerprint: u64) -> Self {
        Self(fingerprint)
    }
}

impl Making {
    /// What it is made of. That of `Products` is not here.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Constant | Self::Input | Self::Products { .. } => &[],
            Self::Sum(both) | Self::Product(both) => both,
            Self::Function(one) | Self::Moved(one, _) => std::slice::from_ref(one),
            Self::Other(all) => all,
        }
    }
}

impl Trace {
    /// `None` for an input that is not watched, and for what was not recorded.
    pub fn making(&self, value: Value) -> Option<&Making> {
        self.positions.get(&value).map(|position| &self.values[*position].1)
    }

    /// In the order in which they were made.
    pub fn values(&self) -> &[(Value, Making)] {
        &self.values
    }

    pub fn is_full(&self) -> bool {
        self.values.len() >= MOST_VALUES
    }

    fn add(&mut self, value: Value, making: Making) {
        if !self.is_full() && !self.positions.contains_key(&value) {
            self.positions.insert(value, self.values.len());
            self.values.push((value, making));
        }
    }
}

impl Algebra {
    /// From now on it keeps a trace, in which these inputs are watched.
    pub fn start_trace(&mut self, watched: impl IntoIterator<Item = Value>) {
        let mut trace = Trace::default();
        [0, self.field.one].into_iter().for_each(|it| trace.add(Value(it), Making::Constant));
        watched.into_iter().for_each(|it| trace.add(it, Making::Input));
        self.trace = Some(RefCell::new(trace));
    }

    pub fn finish_trace(&mut self) -> Trace {
        let mut trace = self.trace.take().map(RefCell::into_inner).unwrap_or_default();
        trace.end_chains();
        trace
    }

    pub fn value_of(&self, term: Term) -> Value {
        let term = self.closed(term);
        match term.is(Kind::Lost) || term.is(Kind::NanTest) {
            true => Value::UNKNOWN,
            false => Value(term.payload()),
        }
    }

    /// Those that some cells are bytes of, each once.
    pub fn values_in<'c>(&self, cells: impl IntoIterator<Item = &'c Cell>) -> Vec<Value> {
        let unknown = cells.into_iter().filter(|cell| !cell.is_known());
        let mut values = Vec::from_iter(unknown.map(|cell| self.value_of(cell.term())));
        values.dedup();
        values
    }

    /// Notes how a fingerprint was made, if there is a trace.
    #[inline(always)]
    pub(super) fn record(&self, fingerprint: u64, making: impl FnOnce() -> Making) -> u64 {
        if let Some(trace) = &self.trace {
            let making = making();
            trace.borrow_mut().add(Value(fingerprint), making);
        }
        fingerprint
    }

    /// In a trace, puts a value that is made of all the lane's sources in place of each lost byte.
    #[cold]
    pub(super) fn recover(&self, result: &mut Operand, lane: &Lane<'_>, at: Place) {
        let is_lost = |cell: &Cell| cell.term().is(Kind::Lost);
        let Some(kind) = lane.opcode.result.filter(|_| result.iter().any(is_lost)) else { return };
        let parts = self.values_in((0..lane.operands.len()).flat_map(|index| lane.cells(index)));
        let key = self.field.key(Self::name(Function::Unfollowed, format_of(kind), at.0 as u64));
        let fingerprint = parts.iter().fold(0, |all, part| self.field.random(key, all ^ part.0));
        let fingerprint = self.record(fingerprint, || Making::Other(parts.into()));
        let term = Term::atom(format_of(kind), fingerprint);
        for (index, cell) in result.iter_mut().enumerate().filter(|(_, cell)| is_lost(cell)) {
            *cell = Cell::of(term, index);
        }
    }
}
