//! Maxima and minima. A member that comes twice counts once, which no sum of fingerprints can show.
//! So one is kept as a tree until it is used, and only then *closed*: made an atom, by its set of members.

use super::algebra::{Algebra, Function};
use super::loss::Cause;
use super::term::{Kind, Term};
use super::trace::Making;
use crate::Format;

/// The limits of one algebra: the nodes that it holds, and how many it visits in all.
const MOST_NODES: usize = 1 << 22;
const MOST_VISITS: usize = 1 << 26;
/// How often maxima and minima may take turns within one another.
const MOST_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    /// Of signed integers, or of floats among which a NaN loses.
    Max,
    Min,
    UnsignedMax,
    UnsignedMin,
}

#[derive(Clone, Copy)]
struct Node {
    extreme: Extreme,
    format: Format,
    operands: [Term; 2],
    closed: Option<Term>,
    /// The number of the last search that met it.
    search: u32,
}

#[derive(Default)]
pub(super) struct Extremes {
    nodes: Vec<Node>,
    searches: u32,
    visits: usize,
}

impl Extreme {
    /// The bits of the number that loses to every other.
    fn neutral(self, format: Format) -> u64 {
        let all_ones = crate::bits::low_bits(format.bits());
        match (self, format) {
            (Self::UnsignedMax, _) => 0,
            (Self::UnsignedMin, _) => all_ones,
            (Self::Max, Format::Int(_)) => all_ones ^ all_ones >> 1,
            (Self::Min, Format::Int(_)) => all_ones >> 1,
            (Self::Max | Self::Min, _) => format.round(f64::NAN),
        }
    }
}

impl Algebra {
    pub fn extreme(&self, extreme: Extreme, a: Term, b: Term) -> Term {
        let [format, other] = [a, b].map(|term| self.format_of(term));
        let has_extremes = |it: &Format| it.bits() >= 16 || *it == Format::Int(8);
        let Some(format) = format.filter(|it| Some(*it) == other && has_extremes(it)) else {
            return Term::lost_with([a, b]);
        };
        let nodes = &mut self.extremes.borrow_mut().nodes;
        if a == b {
            return a;
        } else if nodes.len() == MOST_NODES {
            return Term::lost(Cause::TooLarge);
        }
        nodes.push(Node { extreme, format, operands: [a, b], closed: None, search: 0 });
        Term::of_kind(Kind::Extreme, nodes.len() as u64 - 1)
    }

    fn node(&self, term: Term) -> Option<Node> {
        term.is(Kind::Extreme).then(|| self.extremes.borrow().nodes[term.payload() as usize])
    }

    /// `None` for what is no number.
    #[inline]
    pub(super) fn format_of(&self, term: Term) -> Option<Format> {
        term.format().or_else(|| Some(self.node(term)?.format))
    }

    /// Any other term stays as it is.
    #[inline]
    pub(super) fn closed(&self, term: Term) -> Term {
        if term.is(Kind::Extreme) { self.closed_within(term, MOST_DEPTH) } else { term }
    }

    fn closed_within(&self, term: Term, depth: usize) -> Term {
        let Some(Node { extreme, format, closed, .. }) = self.node(term) else { return term };
        if let Some(closed) = closed {
            return closed;
        }
        let closed = match &self.members_within(term, depth)[..] {
            [only] => *only,
            members if members.iter().any(|it| it.is(Kind::Lost)) => {
                Term::lost_with(members.to_vec())
            }
            members => {
                let key = self.field.key(Self::name(Function::Member, format, 0));
                let each =
                    members.iter().map(|it| self.field.random(key, self.as_atom(*it).payload()));
                let all = each.fold(0, |sum, member| self.field.add(sum, member));
                self.record(all, || {
                    Making::Other(members.iter().map(|it| self.value_of(*it)).collect())
                });
                Term::atom(format, self.apply(Function::Extreme, format, extreme as u64, all))
            }
        };
        self.extremes.borrow_mut().nodes[term.payload() as usize].closed = Some(closed);
        closed
    }

    /// What it is the maximum or the minimum of, in order and each once. Any other term is its own
    /// one member.
    pub fn members(&self, term: Term) -> Vec<Term> {
        self.members_within(term, MOST_DEPTH)
    }

    fn members_within(&self, term: Term, depth: usize) -> Vec<Term> {
        let Some(Node { extreme, format, .. }) = self.node(term) else { return vec![term] };
        let leaves = self.extremes.borrow_mut().leaves(term, extreme);
        let Some(mut members) = leaves.filter(|_| depth > 0) else {
            return vec![Term::lost(Cause::TooLarge)];
        };
        members.iter_mut().for_each(|it| *it = self.closed_within(*it, depth - 1));
        members.sort_unstable();
        members.dedup();
        let neutral = self.constant(format, extreme.neutral(format));
        if members.len() > 1 {
            members.retain(|it| *it != neutral);
        }
        members
    }
}

impl Extremes {
    /// Goes down through each node of this extreme. `None` past the limit.
    fn leaves(&mut self, root: Term, extreme: Extreme) -> Option<Vec<Term>> {
        self.searches += 1;
        let mut leaves = Vec::new();
        let mut open = vec![root];
        while let Some(term) = open.pop() {
            self.visits += 1;
            if self.visits > MOST_VISITS {
                return None;
            }
            let node = term.is(Kind::Extreme).then(|| &mut self.nodes[term.payload() as usize]);
            match node.filter(|node| node.extreme == extreme) {
                Some(node) if node.search == self.searches => {}
                Some(node) => {
                    node.search = self.searches;
                    open.extend(node.operands);
                }
                None => leaves.push(term),
            }
        }
        Some(leaves)
    }
}
