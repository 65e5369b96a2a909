//! The sizes that a pattern admits, and that two have in common.

use crate::support::*;
use ukembed_model::{Bounds, Meeting, Slot, Space, meet};

#[test]
fn a_witness_meets_tests_of_products_and_negated_ones() {
    let tests = [size(&[0, 1], at_least(1000), false), size(&[0], multiple_of(32), true)];
    let sizes = Space::of(&pattern(&tests)).witness(&[32, 1, 1]).unwrap();
    let [m, n, k] = sizes[..] else { panic!("{sizes:?}") };
    assert!(m >= 32 && m % 32 == 16 && n == 16 && m * k >= 1000, "{sizes:?}");
}

#[test]
fn the_first_wish_that_is_admitted_is_granted() {
    let space = Space::of(&pattern(&[size(&[0], Bounds { max: Some(40), ..at_least(1) }, false)]));
    assert_eq!(space.grant(&|_| vec![48, 20]), Some(vec![32, 48, 48]));
    assert!(space.with_sizes(&[Some(32), None, Some(7)]).is_some());
    assert!(space.with_sizes(&[Some(48)]).is_none());
}

#[test]
fn a_result_has_the_shape_of_the_accumulator() {
    let space = Space::of(&pattern(&[has_type(Slot::Result(0), "tensor<?x64xf32>")]));
    assert_eq!(space.extents[1].fixed(), Some(64));
    let space = Space::of(&pattern(&[has_type(Slot::Result(0), "tensor<?x64xf16>")]));
    assert!(space.is_empty() && space.conflicts[0].operand == 2);
}

#[test]
fn two_patterns_meet_where_both_admit_a_size() {
    let large = pattern(&[size(&[0], at_least(40), false)]);
    let Meeting::At(shapes) = meet(&large, &pattern(&[])) else { panic!("they do not meet") };
    assert_eq!(shapes[2].to_string(), "tensor<48x16xf32>");
    let small = pattern(&[size(&[0], Bounds::exactly(32), false)]);
    assert!(matches!(meet(&large, &small), Meeting::Never));
}
