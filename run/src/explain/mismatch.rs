//! How what a kernel took for a result differs from what the op takes.

use super::Element;
use super::ingredients::Ingredients;
use super::names::Names;
use super::reads::{self, Read};
use super::traced::Traced;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use ukembed_emulate::trace::Step;
use ukembed_probes::formula::Formula;

/// The peers of a result are looked for among so many elements at most.
const MOST_FOR_PEERS: usize = 1 << 23;

/// Each list is in order.
#[derive(Default)]
pub(super) struct Mismatch {
    pub lacking: Vec<Element>,
    /// Those that the op does not take for it.
    pub foreign: Vec<Element>,
    /// By how often, those that a sum has more often than the op's.
    pub repeated: BTreeMap<u64, Vec<Element>>,
    /// Two that are multiplied, though the op takes them at different points. The third is the right
    /// partner of the first.
    pub mispaired: Option<[Element; 3]>,
    /// For each read that lacks or misplaces an element: its position among the reads, and that of the first
    /// such element in it.
    flaws: Vec<(usize, usize)>,
}

impl Mismatch {
    pub(super) fn of(reads: &[Read], ingredients: &Ingredients, traced: &Traced<'_>) -> Self {
        let mut wanted = BTreeMap::<_, u64>::new();
        reads.iter().flat_map(Read::elements).for_each(|it| *wanted.entry(it).or_default() += 1);
        let mut mismatch =
            Self { mispaired: mispaired(reads, &ingredients.pairs), ..Self::default() };
        for (element, count) in &ingredients.elements {
            match wanted.get(element) {
                None => mismatch.foreign.push(*element),
                Some(times) if count > times => {
                    mismatch.repeated.entry(*count).or_default().push(*element)
                }
                Some(_) => {}
            }
        }
        mismatch.lacking.extend(wanted.keys().filter(|it| !ingredients.elements.contains_key(it)));
        let is_lacking = |it: Element| mismatch.lacking.binary_search(&it).is_ok();
        let flaw =
            |(number, read): (usize, &Read)| Some((number, read.elements().position(is_lacking)?));
        mismatch.flaws = reads.iter().enumerate().filter_map(flaw).collect();
        // What the trace lost, such as a comparison, may be made of any element that was loaded.
        if !ingredients.unknown.is_empty() {
            let mut ways = traced.ways(&mismatch.lacking).into_iter();
            let is_loaded = |way: Vec<(_, ukembed_emulate::trace::Move)>| {
                way.iter().any(|it| it.1.step == Step::Load)
            };
            mismatch.lacking.retain(|_| !ways.next().is_some_and(is_loaded));
        }
        mismatch
    }

    /// What other results take at the points at which this one first lacks something. One result can
    /// lack an element that another got by mistake, so only these show where any is dropped.
    pub(super) fn peers(&self, formula: &Formula, results: &[Element]) -> Vec<Element> {
        let mut peers = BTreeSet::new();
        let mut room = if self.flaws.is_empty() { 0 } else { MOST_FOR_PEERS };
        for result in results {
            let Some(reads) = reads::of(formula, *result).filter(|_| room > 0) else { break };
            room = room.saturating_sub(reads.iter().map(|read| read.positions.len()).sum());
            let at = |(read, point): &(usize, usize)| reads.get(*read)?.elements().nth(*point);
            peers.extend(self.flaws.iter().filter_map(at));
        }
        Vec::from_iter(peers)
    }

    /// Those of a buffer that it has too many of. The foreign ones come first.
    pub(super) fn surplus(&self, buffer: usize) -> impl Iterator<Item = Element> {
        let all = self.foreign.iter().chain(self.repeated.values().flatten());
        all.copied().filter(move |element| element.buffer == buffer)
    }

    /// What follows the result's name. `None` if no element is lacking, in surplus or mispaired.
    pub(super) fn words(&self, names: &Names<'_>) -> Option<String> {
        let mut has = Vec::new();
        for (count, elements) in self.repeated.iter().take(2) {
            let times = if *count == 2 { "twice".into() } else { format!("{count} times") };
            has.push(format!("{} {times}", names.of_all(elements)));
        }
        let lacking = names.of_all(&self.lacking);
        if !self.foreign.is_empty() {
            let foreign = names.of_all(&self.foreign);
            if has.is_empty() && !self.lacking.is_empty() {
                return Some(format!("has {foreign} in place of {lacking}"));
            }
            has.push(format!("{foreign}, which the op does not take for it"));
        }
        Some(match (has.join(", and "), self.lacking.is_empty()) {
            (has, true) if has.is_empty() => {
                let [left, right, partner] = self.mispaired?.map(|it| names.of_one(it));
                format!("multiplies {left} by {right}, in place of {partner}")
            }
            (has, true) => format!("has {has}"),
            (has, false) if has.is_empty() => format!("lacks {lacking}"),
            (has, false) => format!("has {has}, and lacks {lacking}"),
        })
    }
}

/// The first pair whose two elements one reduction takes, at different points.
fn mispaired(reads: &[Read], pairs: &[[Element; 2]]) -> Option<[Element; 3]> {
    let in_step = |(a, b): &(&Read, &Read)| {
        a.node == b.node && a.buffer != b.buffer && a.positions.len() == b.positions.len()
    };
    let (left, right) = reads.iter().zip(reads.get(1..)?).find(in_step)?;
    let partners = HashMap::<_, _>::from_iter(left.elements().zip(right.elements()));
    let is_once_each = partners.len() == left.positions.len();
    let in_both_orders = pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]);
    let wrong = in_both_orders.filter_map(|[a, b]| {
        let partner = *partners.get(&a)?;
        (b.buffer == partner.buffer && b != partner).then_some([a, b, partner])
    });
    wrong.min().filter(|_| is_once_each)
}
