//! What a lock that covers a build says of it.

use crate::locked::{Locked, VALID};
use ukembed_catalog::lock::Standing;
use ukembed_catalog::{Demands, Level};

/// The last level that every embedded file passed, and whether IREE could add nothing.
fn claim(locked: &Locked, targets: &str) -> (Option<Level>, bool) {
    locked.with_standing(targets, &Demands::default(), |standing| {
        let Standing::Covers(claim) = standing else { panic!("it does not cover {targets}") };
        (claim.passed, claim.is_whole)
    })
}

#[test]
fn it_claims_no_more_than_its_level() {
    for level in [Level::Check, Level::Lower, Level::Run] {
        let locked =
            Locked::new(&[("a_gfx942.mlir", VALID)], |lock| lock.level = level.to_string());
        assert_eq!(claim(&locked, "gfx942"), (Some(level), level == Level::Run));
    }
}

#[test]
fn an_unchecked_file_counts_only_where_it_is_embedded() {
    let files = [("a_gfx942.mlir", VALID), ("b_gfx950.mlir", VALID), ("test/t.mlir", VALID)];
    for (path, undone, passed) in [
        ("a_gfx942.mlir", "lower", Some(Level::Check)),
        ("a_gfx942.mlir", "lit", None),
        ("b_gfx950.mlir", "lit", Some(Level::Run)),
        ("test/t.mlir", "lit", Some(Level::Run)),
    ] {
        let locked = Locked::new(&files, |lock| {
            lock.unchecked.insert(path.into());
            lock.undone.insert(path.into(), undone.into());
        });
        assert_eq!(claim(&locked, "gfx942").0, passed, "{path} {undone}");
    }
}

#[test]
fn a_member_of_a_generic_that_was_not_verified_is_unchecked() {
    let locked = Locked::new(&[("a_gfx9-4-generic.mlir", VALID)], |_| {});
    assert_eq!(claim(&locked, "gfx942"), (Some(Level::Run), true));
    assert_eq!(claim(&locked, "gfx950"), (Some(Level::Lit), false));
}

#[test]
fn a_pattern_with_no_target_was_not_verified_for_the_builds_own() {
    let locked =
        Locked::new(&[("a.mlir", VALID)], |lock| _ = lock.untargeted.insert("a.mlir".into()));
    assert_eq!(claim(&locked, "gfx942"), (Some(Level::Lit), false));
    let demands = Demands { level: Some(Level::Check), ..Demands::default() };
    assert!(
        locked.with_standing("gfx942", &demands, |it| matches!(
            it,
            Standing::Weak { flag: None, .. }
        ))
    );
}

#[test]
fn programs_count_only_if_they_were_compiled() {
    let files = [
        ("a_gfx942.mlir", VALID),
        ("test/Inputs/p.mlir", VALID),
        ("ukembed.toml", "probes.files = ['test/Inputs/p.mlir']"),
    ];
    for (were_compiled, passed) in [(true, Level::Run), (false, Level::Check)] {
        let locked = Locked::new(&files, |lock| lock.has_compiled_programs = were_compiled);
        assert_eq!(claim(&locked, "gfx942").0, Some(passed));
    }
}
