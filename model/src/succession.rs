//! Patterns that IREE applies to one op, one after the other.
//!
//! Its driver applies the matching pattern of highest benefit, and then starts again. So a second
//! pattern follows unless the first has set one of that one's guards.

use crate::index::PatternIndex;
use crate::pattern::Pattern;
use crate::space::Space;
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
    let classes = classes(patterns);
    let mut finished = vec![false; patterns.len()];
    let example = |class: &Class| patterns[class.positions[0]].0;
    for later in &classes {
        for earlier in &classes {
            let first = example(earlier);
            let second = example(later);
            if first.blocks(second) || !first.shares_a_key_with(second) {
                continue;
            }
            let members = || earlier.positions.iter().map(|position| patterns[*position]);
            let index = earlier.index.get_or_init(|| PatternIndex::new(members()));
            for &second in &later.positions {
                let before = earlier.positions.partition_point(|first| *first < second);
                let offer = |member: usize| visit(earlier.positions[member], second).break_value();
                finished[second] =
                    finished[second] || index.find(patterns[second], before, offer).is_some();
            }
        }
    }
}

fn classes(patterns: &[(&Pattern, &Space)]) -> Vec<Class> {
    let mut classes: Vec<Class> = Vec::new();
    for (position, (pattern, _)) in patterns.iter().enumerate() {
        match classes.iter_mut().find(|class| are_alike(patterns[class.positions[0]].0, pattern)) {
            Some(class) => class.positions.push(position),
            None => classes.push(Class { positions: vec![position], index: Default::default() }),
        }
    }
    classes
}

fn are_alike(a: &Pattern, b: &Pattern) -> bool {
    let is_within = |a: &Pattern, b: &Pattern| {
        a.guards().all(|guard| b.guards().any(|other| other == guard))
            && a.final_annotations().iter().all(|set| b.sets(&set.key))
    };
    is_within(a, b) && is_within(b, a)
}
