//! The examples report the same files and digests. The Bazel one is held to these in `tests/bazel`.

use crate::support::*;

#[test]
fn the_cargo_and_cmake_examples_agree_with_the_files() {
    let p = Project::copy_of("ukernels");
    let paths = p.run("list k --targets gfx942").passes().stdout;
    let expected =
        p.command("sha256sum").args(paths.lines()).current_dir(p.path("k")).run().passes().stdout;
    assert!(expected.lines().count() >= 2);

    let mut cargo = p.cargo("run --locked --manifest-path");
    cargo.arg(repository().join("examples/cargo/Cargo.toml")).env("GPU_TARGETS", "gfx942");
    assert_eq!(cargo.run().passes().stdout, expected);

    p.cmake("-B b -DGPU_TARGETS=gfx942 -S").arg(repository().join("examples/cmake")).run().passes();
    p.cmake("--build b").without_iree().run().passes();
    assert_eq!(p.command(p.path("b/example")).run().passes().stdout, expected);
}
