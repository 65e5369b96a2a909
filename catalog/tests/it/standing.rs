//! Whether a lock covers a build.

use crate::locked::{Locked, VALID};
use ukembed_catalog::lock::{LOCK, Lock, Standing};
use ukembed_catalog::{Demands, Level};

const FILES: [(&str, &str); 4] = [
    ("a_gfx942.mlir", VALID),
    ("b_gfx950.mlir", VALID),
    ("test/t.mlir", VALID),
    ("ukembed.toml", ""),
];

fn standing(locked: &Locked, demands: &Demands) -> String {
    locked.with_standing("gfx942", demands, |standing| match standing {
        Standing::Absent(_) => "absent".into(),
        Standing::Stale(why) => format!("stale: {why}"),
        Standing::Weak { flag, .. } => format!("weak: {}", flag.unwrap_or_default()),
        Standing::Covers(_) => "covers".into(),
    })
}

#[test]
fn any_difference_voids_the_lock() {
    for (path, text, message) in [
        ("b_gfx950.mlir", Some("module {}"), "b_gfx950.mlir has changed"),
        ("a_gfx942.mlir", Some(&*VALID.replace('\n', "\r\n")), "other line ends"),
        ("test/t.mlir", Some(""), "test/t.mlir has changed"),
        ("ukembed.toml", Some("# note"), "ukembed.toml has changed"),
        ("ukembed.toml", None, "ukembed.toml was removed"),
        ("b_gfx950.mlir", None, "b_gfx950.mlir was removed"),
        ("c.mlir", Some(VALID), "c.mlir was added"),
        (LOCK, Some("<<<<<<< HEAD"), "invalid TOML"),
    ] {
        let locked = Locked::new(&FILES, |_| {});
        match text {
            Some(text) => locked.write(path, text),
            None => locked.remove(path),
        }
        let said = standing(&locked, &Demands::default());
        assert!(said.starts_with("stale") && said.contains(message), "{said}");
    }
}

#[test]
fn a_missing_lock_is_not_a_stale_one() {
    let locked = Locked::new(&FILES, |_| {});
    assert_eq!(standing(&locked, &Demands::default()), "covers");
    locked.remove(LOCK);
    assert_eq!(standing(&locked, &Demands::default()), "absent");
}

#[test]
fn check_is_enough_unless_the_build_names_a_level() {
    for (recorded, level, expected) in [
        ("check", None, "covers"),
        ("lit", None, "weak: --level=run"),
        ("lit", Some(Level::Lit), "covers"),
        ("check", Some(Level::Lower), "weak: --level=lower"),
        ("unheard-of", Some(Level::Lit), "weak: --level=lit"),
    ] {
        let locked = Locked::new(&FILES, |lock| lock.level = recorded.into());
        assert_eq!(standing(&locked, &Demands { level, ..Demands::default() }), expected);
    }
}

#[test]
fn the_call_or_the_manifest_must_allow_what_the_lock_does() {
    let allow_overlap = |lock: &mut Lock| _ = lock.allow.insert("overlap".into());
    let allowing = |ids: &[&str]| Demands {
        allow: ids.iter().map(ToString::to_string).collect(),
        ..Demands::default()
    };
    let locked = Locked::new(&FILES, allow_overlap);
    assert_eq!(standing(&locked, &allowing(&["spill", "race"])), "weak: --allow=spill,race");
    assert_eq!(standing(&locked, &allowing(&["overlap"])), "covers");
    let locked = Locked::new(&[FILES[0], ("ukembed.toml", "allow = ['overlap']")], allow_overlap);
    assert_eq!(standing(&locked, &allowing(&[])), "covers");
}

#[test]
fn recorded_warnings_matter_only_where_they_are_denied() {
    let locked = Locked::new(&FILES, |lock| lock.warnings = 1);
    assert_eq!(standing(&locked, &Demands::default()), "covers");
    let denying = Demands { deny_warnings: true, ..Demands::default() };
    assert_eq!(standing(&locked, &denying), "weak: --deny-warnings");
}
