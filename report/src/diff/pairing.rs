//! Knowing an item of the old report again in the new one.

use std::collections::{HashMap, VecDeque};

/// Something that stays the same of an item. `None` where the item does not have it.
pub(super) type Key<'k, T> = &'k dyn Fn(&T) -> Option<String>;

pub(super) struct Paired<'a, T> {
    /// The old and the new, in the order of the new.
    pub kept: Vec<(&'a T, &'a T)>,
    pub gone: Vec<&'a T>,
    pub came: Vec<&'a T>,
}

/// Each key pairs the items that those before it left. Items with equal keys pair up in order.
pub(super) fn pair<'a, T>(old: &'a [T], new: &'a [T], keys: &[Key<'_, T>]) -> Paired<'a, T> {
    let mut unpaired: Vec<Option<&T>> = old.iter().map(Some).collect();
    let mut partners: Vec<Option<&T>> = vec![None; new.len()];
    for key in keys {
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (position, item) in unpaired.iter().enumerate() {
            if let Some(key) = item.and_then(key) {
                waiting.entry(key).or_default().push_back(position);
            }
        }
        for (item, partner) in new.iter().zip(&mut partners).filter(|it| it.1.is_none()) {
            let position = key(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
            *partner = position.and_then(|position| unpaired[position].take());
        }
    }
    let gone = unpaired.into_iter().flatten().collect();
    let mut paired = Paired { kept: Vec::new(), gone, came: Vec::new() };
    for (item, partner) in new.iter().zip(partners) {
        match partner {
            Some(partner) => paired.kept.push((partner, item)),
            None => paired.came.push(item),
        }
    }
    paired
}
