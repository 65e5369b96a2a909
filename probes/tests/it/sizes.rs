//! Which probes a pattern gets.

use crate::support::*;
use ukembed_model::{Bounds, Space};
use ukembed_probes::probe::{Probe, ProbeKind, further, plan_in_form};
use ukembed_probes::reach::OpForm;

fn describe(probe: &Probe) -> String {
    format!("{} {:?} {:?}", probe.kind, probe.sizes, probe.dynamic)
}

#[test]
fn basic_probes_have_one_tile_several_and_dynamic_sizes() {
    let (pattern, kernel) = matmul();
    let probes = plan_in_form(&pattern, &kernel, None).unwrap();
    let probes: Vec<_> = probes.into_iter().map(|probe| describe(&probe.unwrap())).collect();
    let expected = [
        "smallest [16, 16, 2] []",
        "several-tiles [48, 48, 2] []",
        "dynamic [32, 32, 4] [0, 1, 2]",
        "fused-trunc [48, 48, 2] []",
        "fused-bias [48, 48, 2] []",
    ];
    assert_eq!(probes, expected);
}

#[test]
fn the_dynamic_probe_has_the_form_that_iree_presents() {
    let (pattern, kernel) = matmul();
    let form = OpForm { sizes: vec![Some(64), Some(16), None], is_filled: true, split: Vec::new() };
    let probe = plan_in_form(&pattern, &kernel, Some(&form)).unwrap().remove(2).unwrap();
    assert_eq!(describe(&probe), "dynamic [64, 16, 4] [2]");
    assert!(probe.start.is_some());
}

#[test]
fn a_probe_that_is_too_large_is_dropped_with_the_reason() {
    let (mut pattern, kernel) = matmul();
    bound(&mut pattern, 1, Bounds::exactly(1 << 26));
    let dropped = plan_in_form(&pattern, &kernel, None).unwrap().remove(0).unwrap_err();
    assert_eq!(dropped.kind, ProbeKind::Smallest);
    assert!(dropped.reason.contains("2 GiB or more"), "{}", dropped.reason);
}

#[test]
fn further_probes_count_steps_and_pass_4_gib() {
    let (mut pattern, mut kernel) = matmul();
    bound(&mut pattern, 1, Bounds { multiple: Some(8), ..Bounds::default() });
    kernel.reduction_step = Some(32);
    let probes = further(&pattern, &kernel, None);
    let names: Vec<_> = probes.iter().map(|probe| probe.kind.to_string()).collect();
    let expected = "k-8 k-16 k-24 k-32 k-40 k-48 k-56 k-64 k-96 k-128 k-160 k-192 k-224 k-256 k-1032 \
                    just-over just-under huge-lhs huge-rhs typical";
    assert_eq!(names.join(" "), expected);
    let huge = probes.iter().find(|probe| probe.kind.to_string() == "huge-rhs").unwrap();
    assert!(huge.shapes()[1].bytes() > Some(4 << 30));
}

#[test]
fn further_probes_keep_to_what_the_pattern_admits() {
    let (mut pattern, kernel) = matmul();
    bound(&mut pattern, 0, Bounds { max: Some(100), ..Bounds::default() });
    bound(&mut pattern, 1, Bounds::exactly(64));
    let probes = further(&pattern, &kernel, None);
    let kinds: Vec<_> = probes.iter().map(|probe| probe.kind).collect();
    assert_eq!(Vec::from_iter(kinds.iter().map(ToString::to_string)), ["huge-rhs", "typical"]);
    for probe in probes {
        let sizes: Vec<_> = probe.sizes.iter().copied().map(Some).collect();
        assert!(Space::of(&pattern).with_sizes(&sizes).is_some(), "{}", describe(&probe));
    }
}
