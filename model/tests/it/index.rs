//! Finding the patterns that may share an op.

use std::collections::BTreeSet;
use ukembed_model::ir::{Loc, Text};
use ukembed_model::*;

/// A pattern on one operand of rank 2, each of whose sizes is within these bounds.
fn bounded(sizes: [(i64, i64); 2]) -> (Pattern, Space) {
    let (at, slot) = (Loc::default(), Slot::Operand(0));
    let mut pattern = Pattern::new(None, at, Form::Pdl { benefit: 1 });
    let wanted = Type::read(Text("tensor<?x?xf16>"));
    pattern.require(at, Test::Type(TypeTest { slot, wanted }));
    for (dim, (min, max)) in (0..).zip(sizes) {
        let bounds = Bounds { multiple: Some(1 + min % 3), min: Some(min), max: Some(max) };
        let test = SizeTest { slot: Some(slot), dims: vec![dim], bounds, negated: false };
        pattern.require(at, Test::Size(test));
    }
    let space = Space::of(&pattern);
    (pattern, space)
}

#[test]
fn offers_every_pattern_that_meets_and_few_others() {
    let mut rng = fastrand::Rng::with_seed(11);
    let mut range = || Some(rng.i64(1..300)).map(|min| (min, min + rng.i64(3..30))).unwrap();
    let all: Vec<_> = (0..300).map(|_| bounded([range(), range()])).collect();
    let index = PatternIndex::new(all.iter().map(|(pattern, space)| (pattern, space)));
    let (mut offers, mut meetings) = (0, 0);
    for (i, (pattern, space)) in all.iter().enumerate() {
        let mut offered = BTreeSet::new();
        index.find((pattern, space), i, |other| (!offered.insert(other)).then_some(()));
        for other in (0..i).filter(|j| !matches!(meet(&all[*j].0, pattern), Meeting::Never)) {
            assert!(offered.contains(&other), "{other} and {i}");
            meetings += 1;
        }
        offers += offered.len();
    }
    assert!(meetings > 100 && offers < 2 * meetings, "{offers} offers, {meetings} meetings");
}
