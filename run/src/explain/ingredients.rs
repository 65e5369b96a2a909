//! Which inputs a kernel took for one result.

use super::Element;
use super::traced::Traced;
use std::collections::BTreeMap;
use ukembed_emulate::Place;
use ukembed_emulate::trace::{ByValue, Making, Move, Step, Value};

/// A sum that adds up its own parts again and again is followed for no more addends than this.
const MOST_ADDENDS: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Ingredients {
    /// Each element, and in how many addends of one sum it is a factor, if in any.
    pub elements: BTreeMap<Element, u64>,
    /// The elements that are multiplied with each other.
    pub pairs: Vec<[Element; 2]>,
    /// By load, the elements that came through it.
    pub by_load: BTreeMap<Place, Vec<Element>>,
    /// All that the result is made of.
    pub values: ByValue<()>,
    /// Those that the trace says nothing of: inputs that were not watched, and what it lost.
    pub unknown: Vec<Value>,
}

struct Search<'a> {
    traced: &'a Traced<'a>,
    found: Ingredients,
    open: Vec<Value>,
    room: usize,
}

impl Ingredients {
    /// `None` if the result was not stored, or is past the limit.
    pub(super) fn of(traced: &Traced<'_>, result: Element) -> Option<Self> {
        let open = traced.stored.get(&result)?.0.clone();
        let mut search = Search { traced, found: Self::default(), open, room: MOST_ADDENDS };
        while let Some(value) = search.open.pop() {
            if search.found.values.insert(value, ()).is_none() {
                search.visit(value)?;
            }
        }
        Some(search.found)
    }
}

impl Search<'_> {
    fn visit(&mut self, value: Value) -> Option<()> {
        let Traced { trace, elements, .. } = self.traced;
        match (trace.making(value), elements.get(&value)) {
            (_, Some(element)) => drop(self.found.elements.entry(*element).or_default()),
            (None | Some(Making::Input), _) => self.found.unknown.push(value),
            (Some(Making::Sum(_) | Making::Products { .. }), _) => self.visit_sum(value)?,
            (Some(making), _) => {
                match making {
                    Making::Product(factors) => self.note_pair(*factors),
                    Making::Moved(from, Move { step: Step::Load, place, .. }) => {
                        self.found.by_load.entry(*place).or_default().extend(elements.get(from))
                    }
                    _ => {}
                }
                self.open.extend(making.parts());
            }
        }
        Some(())
    }

    /// Goes through all the addends of a sum, however it was split up and carried about.
    fn visit_sum(&mut self, sum: Value) -> Option<()> {
        let trace = &self.traced.trace;
        let mut counts = BTreeMap::new();
        let mut parts = vec![sum];
        while let Some(part) = parts.pop() {
            self.room = self.room.checked_sub(1)?;
            let is_sum =
                |it| matches!(trace.making(it), Some(Making::Sum(_) | Making::Products { .. }));
            match trace.making(part) {
                Some(Making::Sum(both)) => parts.extend(both),
                Some(Making::Moved(from, _)) if is_sum(self.unmoved(part)) => parts.push(*from),
                Some(&Making::Products { chain, slot }) => {
                    let (start, products) = trace.products(chain, slot);
                    self.room = self.room.checked_sub(products.len())?;
                    parts.push(start);
                    for factors in products {
                        self.note_pair(factors);
                        self.note_addend(&factors, &mut counts);
                    }
                }
                _ => {
                    self.note_addend(&[part], &mut counts);
                    continue;
                }
            }
            self.found.values.insert(part, ());
        }
        for (element, count) in counts {
            let most = self.found.elements.entry(element).or_default();
            *most = count.max(*most);
        }
        Some(())
    }

    /// For one that is the product of these.
    fn note_addend(&mut self, factors: &[Value], counts: &mut BTreeMap<Element, u64>) {
        self.open.extend(factors);
        let mut elements = Vec::from_iter(factors.iter().flat_map(|it| self.factors(*it, 3)));
        elements.sort_unstable();
        elements.dedup();
        elements.into_iter().for_each(|element| *counts.entry(element).or_default() += 1);
    }

    fn note_pair(&mut self, factors: [Value; 2]) {
        if let [[left], [right]] =
            factors.map(|it| self.factors(it, 0)).each_ref().map(Vec::as_slice)
        {
            self.found.pairs.push([*left, *right]);
        }
    }

    /// The elements that a value is the product of, through so many products at most.
    fn factors(&self, mut value: Value, depth: usize) -> Vec<Element> {
        loop {
            match self.traced.trace.making(value) {
                Some(Making::Moved(from, _) | Making::Function(from)) => value = *from,
                Some(Making::Product(both)) if depth > 0 => {
                    return both.iter().flat_map(|it| self.factors(*it, depth - 1)).collect();
                }
                _ => return Vec::from_iter(self.traced.elements.get(&value).copied()),
            }
        }
    }

    fn unmoved(&self, mut value: Value) -> Value {
        while let Some(Making::Moved(from, _)) = self.traced.trace.making(value) {
            value = *from;
        }
        value
    }
}
