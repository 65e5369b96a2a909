//! What the default toolchain hands to rules_rust, as far as a query can see it.

use crate::checkout::Checkout;
use crate::support::CommandExt;
use std::collections::BTreeSet;

/// Cargo fetches the sources, and the binary depends on each crate that `cargo build` would compile.
pub fn are_those_that_cargo_builds(checkout: &Checkout<'_>, workspace: &'static str) {
    let query = "query deps(@ukembed//cli:ukembed) --noimplicit_deps --output=location";
    let run = checkout.run_in(workspace, query).passes();
    // Such as `/base/external/x/glob-0.3.4/src/lib.rs:1:1: source file @x//glob-0.3.4:src/lib.rs`.
    let roots = run.stdout.lines().filter_map(|line| line.split_once(":1:1: source file "));
    let mut folders = BTreeSet::new();
    for (path, label) in roots {
        assert!(std::path::Path::new(path).is_file(), "{path} is missing");
        folders.insert(label.split_once("//").unwrap().1.split_once(':').unwrap().0);
    }

    let mut tree = checkout.project.command(env!("CARGO"));
    tree.args("tree --locked --offline -p ukembed-cli -e normal --prefix none".split(' '));
    let tree = tree.current_dir(checkout.project.path("repo")).run().passes().stdout;
    assert!(tree.contains("\nsha2 v"), "{tree}");
    for line in tree.lines() {
        // Such as `glob v0.3.4`, or `ukembed v0.1.0 (/x/repo/runtime)`.
        let folder = match line.rsplit_once("/repo/") {
            Some((_, ours)) => ours.split(')').next().unwrap().to_owned(),
            None => line.replacen(" v", "-", 1).split(' ').next().unwrap().to_owned(),
        };
        assert!(folders.contains(&*folder), "no {folder} among {folders:?}");
    }
}

/// The runtime is built for the user's platform, which may be any.
pub fn of_the_runtime_suit_any_platform(checkout: &Checkout<'_>) {
    let query = "query deps(//runtime:ukembed) --noimplicit_deps";
    let run = checkout.run(query).passes().says("//phf-");
    run.never_says("//rust/platform:").never_says(":build_script");
}
