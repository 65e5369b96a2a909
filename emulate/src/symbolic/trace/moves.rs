//! Loads and stores in a trace. Each gives what it carries a new value, so that a result shows the
//! way by which an input came.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{ByValue, Making, Trace, Value};
use crate::Place;
use crate::bits::set_bits;
use crate::byte::Byte;
use crate::memory::{Data, Request, Space, Touch, in_buffer};
use crate::symbolic::algebra::{Algebra, Function};
use crate::symbolic::cell::Cell;
use crate::symbolic::term::{PAYLOAD, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub place: Place,
    pub step: Step,
    /// The byte of a buffer or of workgroup memory at which the instruction first carried this value.
    pub offset: u64,
    /// Of a load or a store.
    pub buffer: usize,
}

/// In the order in which an input most often takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// From global memory.
    Load,
    /// Into workgroup memory.
    Stage,
    /// From workgroup memory.
    Read,
    /// Into global memory.
    Store,
}

/// Where instructions have looked, whatever they found there.
#[derive(Default)]
pub(super) struct Accesses {
    /// Each buffer, with each instruction that has loaded from it.
    loads: BTreeSet<(usize, Place)>,
    /// For each watched input, by all lanes together.
    times_loaded: ByValue<u32>,
    /// By byte of workgroup memory.
    is_read: Vec<bool>,
}

/// More than any processor has.
const MOST_WORKGROUP_BYTES: u64 = 1 << 20;

impl Accesses {
    fn add(&mut self, first: Move, bytes: usize) {
        match first.step {
            Step::Load => drop(self.loads.insert((first.buffer, first.place))),
            Step::Read if first.offset < MOST_WORKGROUP_BYTES => {
                let start = first.offset as usize;
                self.is_read.resize(self.is_read.len().max(start + bytes), false);
                self.is_read[start..][..bytes].fill(true);
            }
            _ => {}
        }
    }
}

impl Trace {
    /// The instructions that loaded from a buffer, or tried to.
    pub fn loads_of(&self, buffer: usize) -> impl Iterator<Item = Place> {
        self.accesses.loads.iter().filter(move |it| it.0 == buffer).map(|it| it.1)
    }

    /// For an input that is watched.
    pub fn times_loaded(&self, input: Value) -> u32 {
        self.accesses.times_loaded.get(&input).copied().unwrap_or(0)
    }

    /// Whether any instruction read this byte of workgroup memory, at any time.
    pub fn is_ever_read(&self, offset: u64) -> bool {
        self.accesses.is_read.get(offset as usize) == Some(&true)
    }
}

impl Algebra {
    /// Bytes that a load should not have read become zeros, so that the run goes on.
    #[cold]
    pub(in crate::symbolic) fn trace_move(&self, request: &Request, data: &mut Data<Cell>) {
        let Some(trace) = &self.trace else { return };
        let step = match (request.space, request.by.touch == Touch::Read) {
            (Space::Scratch, _) => return,
            (Space::Global, true) => Step::Load,
            (Space::Global, false) => Step::Store,
            (Space::Workgroup, true) => Step::Read,
            (Space::Workgroup, false) => Step::Stage,
        };
        for lane in set_bits(request.lanes) {
            let address = request.addresses[lane];
            let (buffer, offset) =
                if request.space == Space::Global { in_buffer(address) } else { (0, address) };
            let first = Move { place: request.by.place, step, offset, buffer };
            trace.borrow_mut().accesses.add(first, request.bytes);
            // Neighbouring cells are mostly of one term.
            let mut last: Option<[Term; 2]> = None;
            for (cell, offset) in data[lane][..request.bytes].iter_mut().zip(offset..) {
                if cell.is_doubted() {
                    *cell = Cell::ZERO;
                } else if !cell.is_known() {
                    let old = cell.term();
                    let same = last.filter(|[before, _]| *before == old).map(|[_, new]| new);
                    let new = same.unwrap_or_else(|| self.moved(old, Move { offset, ..first }));
                    last = Some([old, new]);
                    *cell = cell.in_term(new);
                }
            }
        }
    }

    /// An input that is not watched stays as it is.
    fn moved(&self, term: Term, by: Move) -> Term {
        let closed = self.closed(term);
        let value = Value(closed.payload());
        let is_followed = |trace: &&RefCell<Trace>| {
            trace.borrow().making(value).is_some_and(|it| !matches!(it, Making::Constant))
        };
        let Some((format, trace)) = closed.format().zip(self.trace.as_ref().filter(is_followed))
        else {
            return term;
        };
        if by.step == Step::Load {
            *trace.borrow_mut().accesses.times_loaded.entry(value).or_default() += 1;
        }
        let variant = (by.place.0 as u64) << 2 | by.step as u64;
        let key = self.field.key(Self::name(Function::Moved, format, variant));
        let fingerprint = self.field.random(key, value.0);
        Term(closed.0 & !PAYLOAD | self.record(fingerprint, || Making::Moved(value, by)))
    }
}
