//! Where an op goes over a line several times, as a softmax does, a result can have each element and still
//! lack some in one of those passes. Each pass loads the whole line, so such elements are loaded less often than the rest.

use super::Element;
use super::ingredients::Ingredients;
use super::names::Names;
use super::reads::Read;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use ukembed_emulate::Place;
use ukembed_verify::cases::Mention;

/// How often the kernel loads each element of the longest line that the op reads.
pub(super) struct Passes<'a> {
    ingredients: &'a Ingredients,
    /// Without those that are never loaded, and those that may be loaded once more for this result alone.
    times: Vec<(Element, usize)>,
    usual: usize,
}

impl<'a> Passes<'a> {
    pub(super) fn of(
        result: Element,
        reads: &[Read],
        ingredients: &'a Ingredients,
    ) -> Option<Self> {
        let sets = Vec::from_iter(reads.iter().map(|read| BTreeSet::from_iter(read.elements())));
        let line = sets.iter().filter(|set| set.len() > 2).max_by_key(|set| set.len())?;
        let is_single = |it: &Element| {
            it.position == result.position
                || sets.iter().any(|set| set.len() == 1 && set.contains(it))
        };
        let mut loaded = Vec::from_iter(ingredients.by_load.values().flatten().copied());
        loaded.retain(|it| line.contains(it) && !is_single(it));
        loaded.sort_unstable();
        let times = Vec::from_iter(loaded.chunk_by(PartialEq::eq).map(|it| (it[0], it.len())));
        let mut counts = Vec::from_iter(times.iter().map(|(_, count)| *count));
        counts.sort_unstable();
        Some(Self { ingredients, times, usual: *counts.get(counts.len() / 2)? })
    }

    /// Words that follow the result's name, and the load to blame.
    pub(super) fn fault(&self, names: &Names<'_>) -> Option<(String, Mention)> {
        self.short_pass(names).or_else(|| self.long_pass(names))
    }

    fn short_pass(&self, names: &Names<'_>) -> Option<(String, Mention)> {
        let rare = self.loaded(|count| count < self.usual);
        let first = *rare.first()?;
        let usual = self.loaded(|count| count == self.usual);
        let nearest = usual.into_iter().min_by_key(|it| it.position.abs_diff(first.position))?;
        // The loads of one pass lie together in the code, so that of the short pass is far from all that took it.
        let distance =
            |from: Place| self.loads_of(first).map(|(it, _)| it.0.abs_diff(from.0)).min();
        let (place, _) = self.loads_of(nearest).max_by_key(|(place, _)| distance(*place))?;
        let label = format!(
            "this loads {}, and its pass never gets {}",
            names.of_one(nearest),
            names.of_one(first)
        );
        let words = format!("lacks {} in one pass over its line", names.of_all(&rare));
        Some((words, Mention { instruction: place.0, label, buffer: Some(first.buffer) }))
    }

    fn long_pass(&self, names: &Names<'_>) -> Option<(String, Mention)> {
        let frequent = self.loaded(|count| count > self.usual);
        let first = *frequent.first()?;
        let (place, _) =
            self.loads_of(first).min_by_key(|(place, count)| (*count, Reverse(*place)))?;
        let label = format!("this loads {}", names.of_one(first));
        let words =
            format!("takes {} more often than the rest of its line", names.of_all(&frequent));
        Some((words, Mention { instruction: place.0, label, buffer: Some(first.buffer) }))
    }

    fn loaded(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Element> {
        let wanted = self.times.iter().filter(|(_, count)| is_wanted(*count));
        wanted.map(|(element, _)| *element).collect()
    }

    /// Each load that takes an element, with how many it takes in all.
    fn loads_of(&self, element: Element) -> impl Iterator<Item = (Place, usize)> {
        let loads = self.ingredients.by_load.iter().filter(move |(_, all)| all.contains(&element));
        loads.map(|(place, all)| (*place, all.len()))
    }
}
