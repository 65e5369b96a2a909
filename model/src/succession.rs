//! Patterns that IREE applies to one op, one after the other.
//!
//! Its driver applies the matching pattern of highest benefit, and then starts again. So a second
//! pattern follows unless the first has set one of that one's guards.

use crate::index::PatternIndex;
use crate::pattern::Pattern;
use crate::space::Space;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

/// Patterns with the same guards that set the same keys.
struct Class {
    positions: Vec<usize>,
    index: std::cell::OnceCell<PatternIndex>,
}

/// `patterns` are in the order in which IREE tries them. This calls `visit` with the positions of two
/// that set a common key, may share an op, and of which the first does not block the second. After
/// `Break`, it goes on to another second one.
pub fn for_each_succession(
    patterns: &[(&Pattern, &Space)],
    mut visit: impl FnMut(usize, usize) -> ControlFlow<()>,
) {
    let (classes, mut finished) = (classes(patterns), BTreeSet::new());
    let example = |class: &Class| patterns[class.positions[0]].0;
    for later in &classes {
        for earlier in &classes {
            let (first, second) = (example(earlier), example(later));
            if first.blocks(second) || !first.shares_a_key_with(second) {
                continue;
            }
            let members = || earlier.positions.iter().map(|position| patterns[*position]);
            let index = earlier.index.get_or_init(|| PatternIndex::new(members()));
            for &second in &later.positions {
                let before = earlier.positions.partition_point(|first| *first < second);
                let offer = |member: usize| visit(earlier.positions[member], second).break_value();
                if !finished.contains(&second)
                    && index.find(patterns[second], before, offer).is_some()
                {
                    finished.insert(second);
                }
            }
        }
    }
}

fn classes(patterns: &[(&Pattern, &Space)]) -> Vec<Class> {
    let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (position, (pattern, _)) in patterns.iter().enumerate() {
        let (mut guards, mut keys) = (BTreeSet::new(), BTreeSet::new());
        guards.extend(pattern.guards());
        keys.extend(pattern.final_annotations().iter().map(|set| set.key.as_str()));
        classes.entry((guards, keys)).or_default().push(position);
    }
    classes.into_values().map(|positions| Class { positions, index: Default::default() }).collect()
}
