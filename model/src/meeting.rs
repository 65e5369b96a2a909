//! Whether two patterns match one op.

use crate::condition::{Contraction, Test};
use crate::pattern::Pattern;
use crate::space::Space;
use crate::types::Shaped;

#[derive(Debug)]
pub enum Meeting {
    Never,
    /// No common op was found, and none was ruled out.
    Perhaps,
    /// An op with these operands meets the conditions of both. It is empty if they leave them open.
    At(Vec<Shaped>),
}

/// Looks for an op that both match before either has annotated it.
pub fn meet(a: &Pattern, b: &Pattern) -> Meeting {
    let tests = || a.conditions.iter().flat_map(|x| b.conditions.iter().map(move |y| (x, y)));
    if tests().any(|(x, y)| excludes(&x.test, &y.test) || excludes(&y.test, &x.test)) {
        return Meeting::Never;
    }
    let mut both = a.clone();
    both.conditions.extend(b.conditions.iter().cloned());
    let space = Space::of(&both);
    if space.is_empty() {
        return Meeting::Never;
    }
    match space.witness(&[]) {
        Some(sizes) if both.unmodelled_conditions().next().is_none() => {
            Meeting::At(space.shapes(&sizes.into_iter().map(Some).collect::<Vec<_>>()))
        }
        _ => Meeting::Perhaps,
    }
}

/// Whether no op passes both tests. Types and sizes are for [`Space`] to compare.
fn excludes(a: &Test, b: &Test) -> bool {
    match (a, b) {
        (Test::Name(a), Test::Name(b)) => a.name != b.name,
        (Test::Name(name), Test::Contraction(contraction)) => !name.kind.can_be(contraction.family),
        (Test::OperandCount(a), Test::OperandCount(b))
        | (Test::ResultCount(a), Test::ResultCount(b)) => a != b,
        (Test::OperandCount(count), Test::Contraction(Contraction { maps, .. })) => {
            !maps.is_empty() && maps.len() != *count
        }
        (Test::ResultCount(count), Test::Contraction(_)) => *count > 1,
        (Test::Contraction(a), Test::Contraction(b)) => a != b,
        (Test::Fill(a), Test::Fill(b)) => a.text != b.text,
        (Test::Attribute(a), Test::Attribute(b)) => a.key == b.key && a.present != b.present,
        (Test::Impossible(_), _) => true,
        _ => false,
    }
}
