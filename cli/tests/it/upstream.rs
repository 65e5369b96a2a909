//! IREE's own builtin files, which are not in this repository.
//!
//! These tests are ignored by default. `.ci/run` runs them when it can write the files out.

use crate::consumer::READ_BACK;
use crate::support::*;
use std::path::PathBuf;
use ukembed_iree::host;

/// A folder below the one that `.ci/run` filled.
fn input(name: &str) -> PathBuf {
    host::path("UKEMBED_TEST_UPSTREAM")
        .expect("UKEMBED_TEST_UPSTREAM names the folder of IREE's files")
        .join(name)
}

#[test]
#[ignore = "needs IREE's builtin files"]
fn a_git_dependency_embeds_the_builtins() {
    let p = Project::copy_of(input("3.14.0"));
    let git = format!("{{ git = 'file://{}' }}", repository().display());
    p.make_crate_with("by-git", &git, &git, ".level(ukembed_build::Level::Lit)", READ_BACK);
    p.cargo("fetch").env("CARGO_NET_OFFLINE", "false").run().passes();
    assert_eq!(p.cargo("run").run().passes().stdout.lines().count(), 13);
    assert_eq!(
        p.cargo("run").env("UKEMBED_TARGETS", "gfx942").run().passes().stdout.lines().count(),
        8
    );

    p.run("lock k --level lit").passes();
    p.cargo("run").without_iree().run().passes();
    let file = "k/iree_uk_amdgpu_matmul_f16.mlir";
    let text = p.read(file);
    p.write(file, format!("{text}oops\n"));
    p.cargo("build")
        .without_iree()
        .run()
        .exits(101)
        .says("iree_uk_amdgpu_matmul_f16.mlir has changed");
    p.cargo("build").run().exits(101).says(&format!("{file}:{}:", text.lines().count() + 1));
}
