//! Matrix instructions in a trace. Each adds to the sums of one before it, and shares its factors with
//! others. So a *chain* of them is kept as its first addends, its last sums, and two numbers for each.

use std::collections::HashMap;
use std::rc::Rc;

use super::{ByValue, Making, Trace, Value};
use crate::matrix::Multiply;
use crate::symbolic::algebra::{Algebra, Function};
use crate::symbolic::term::Term;

/// More than the sums of any instruction.
const MOST_SLOTS: u64 = 1 << 12;

#[derive(Default)]
pub(super) struct Chains {
    all: Vec<Chain>,
    /// The position of each, by the first of its last sums.
    by_sum: ByValue<usize>,
    /// Each A or B, by place along its lines and then by line. Equal ones are kept once.
    factors: HashMap<Rc<[Value]>, ()>,
    instructions: u64,
}

struct Chain {
    /// For each slot, which is one sum in the registers, its line of A and of B.
    lines: Vec<[u16; 2]>,
    /// How many lines each has.
    line_count: usize,
    addends: Vec<Value>,
    factors: Vec<[Rc<[Value]>; 2]>,
    sums: Vec<Value>,
}

impl Chains {
    fn shared(&mut self, values: Vec<Value>) -> Rc<[Value]> {
        let entry = self.factors.entry(values.into());
        let shared = Rc::clone(entry.key());
        entry.or_default();
        shared
    }

    /// The position of the one that has just these sums, or else of a new one.
    fn adding_to(&mut self, addends: Vec<Value>, multiply: &Multiply) -> usize {
        let size = multiply.shape.size;
        let lines_of = |row: &u8| {
            let row = usize::from(*row);
            (0..size).map(move |column| [row as u16, (row / size * size + column) as u16])
        };
        let line_count = size * multiply.shape.blocks;
        let goes_on =
            |it: &usize| self.all[*it].sums == addends && self.all[*it].line_count == line_count;
        if let Some(position) = self.by_sum.get(&addends[0]).copied().filter(goes_on) {
            self.by_sum.remove(&addends[0]);
            return position;
        }
        let lines = multiply.layout.rows.iter().flat_map(lines_of).collect();
        self.all.push(Chain { lines, line_count, addends, factors: Vec::new(), sums: Vec::new() });
        self.all.len() - 1
    }
}

impl Trace {
    /// What one sum of a chain started from, and the two factors of each of its products.
    pub fn products(&self, chain: usize, slot: usize) -> (Value, Vec<[Value; 2]>) {
        let Chain { lines, line_count, addends, factors, .. } = &self.chains.all[chain];
        let mut products = Vec::new();
        for both in factors {
            let [left, right] = [0, 1].map(|side| both[side][lines[slot][side].into()..].iter());
            let pairs = left.step_by(*line_count).zip(right.step_by(*line_count));
            products.extend(pairs.map(|(left, right)| [*left, *right]));
        }
        (addends[slot], products)
    }

    pub(super) fn end_chains(&mut self) {
        for chain in 0..self.chains.all.len() {
            for (slot, sum) in
                std::mem::take(&mut self.chains.all[chain].sums).into_iter().enumerate()
            {
                self.add(sum, Making::Products { chain, slot });
            }
        }
    }
}

impl Algebra {
    /// Records a matrix instruction, and puts a new term for each sum in place of its addend.
    pub(in crate::symbolic) fn trace_products(
        &self,
        multiply: &Multiply,
        factors: &[Vec<Term>; 2],
        sums: &mut [Term],
    ) {
        let Some(trace) = &self.trace else { return };
        let values = |terms: &[Term]| Vec::from_iter(terms.iter().map(|it| self.value_of(*it)));
        let (factors, addends) = (factors.each_ref().map(|it| values(it)), values(sums));
        let chains = &mut trace.borrow_mut().chains;
        let key = self.field.key(Self::name(Function::Unfollowed, multiply.sum, u64::MAX >> 16));
        for (sum, number) in sums.iter_mut().zip(chains.instructions * MOST_SLOTS..) {
            *sum = Term::atom(multiply.sum, 0).compound(self.field.random(key, number));
        }
        chains.instructions += 1;
        let factors = factors.map(|it| chains.shared(it));
        let position = chains.adding_to(addends, multiply);
        let chain = &mut chains.all[position];
        chain.factors.push(factors);
        chain.sums = sums.iter().map(|sum| Value(sum.payload())).collect();
        chains.by_sum.insert(chain.sums[0], position);
    }
}
