//! What people install, tried outside the checkout. `cargo xtask package` builds it, and runs these tests.

use crate::support::*;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use ukembed_host::env;
use ukembed_iree::PINNED_RELEASE;

fn built(path: &str) -> PathBuf {
    env::path("UKEMBED_TEST_PACKAGES").expect("UKEMBED_TEST_PACKAGES names their folder").join(path)
}

const PUBLISHED: [&str; 16] = [
    "ukembed",
    "ukembed-build",
    "ukembed-catalog",
    "ukembed-cli",
    "ukembed-diagnostics",
    "ukembed-emulate",
    "ukembed-host",
    "ukembed-iree",
    "ukembed-model",
    "ukembed-probes",
    "ukembed-report",
    "ukembed-run",
    "ukembed-tables",
    "ukembed-templates",
    "ukembed-ukernels",
    "ukembed-verify",
];

/// Installing compiles the packages, so Cargo's own trial build of each is skipped.
#[test]
#[ignore = "needs what `cargo xtask package` builds"]
fn the_command_installs_from_the_packages_and_works_outside_the_checkout() {
    let p = Project::empty();
    // As one workspace they have the same paths in each run, and the target folder does not grow.
    let mut manifest = format!(
        "[workspace]\nresolver = '3'\nmembers = {PUBLISHED:?}\n\
         [profile.dev]\ndebug = false\n[patch.crates-io]\n"
    );
    let licence = fs::read_to_string(repository().join("LICENSE")).unwrap();
    for name in PUBLISHED {
        let archive = built(&format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION")));
        fs::create_dir(p.path(name)).unwrap();
        // With the archive's fixed times, Cargo would take an earlier build for this one.
        let unpack = ["-xvmzf", archive.to_str().unwrap(), "--strip-components=1", "-C", name];
        let files = p.command("tar").args(unpack).run().passes().never_says("BUILD.bazel");
        files.never_says(concat!(env!("CARGO_PKG_VERSION"), "/tests/"));
        assert_eq!(p.read(&format!("{name}/LICENSE")), licence);
        manifest += &format!("{name}.path = '{name}'\n");
    }
    p.write("Cargo.toml", manifest);
    p.write("Cargo.lock", fs::read(repository().join("Cargo.lock")).unwrap());
    p.cargo("install --debug --path ukembed-cli --root .").run().passes();

    let installed = |args: &str| {
        let mut command = p.command(p.path("bin/ukembed"));
        command.args(args.split(' '));
        command
    };
    installed("init k").run().passes();
    installed("verify k --deny-warnings").run().passes().says("2 files passed");
    installed("embed k --out out").run().passes();
    p.run("embed k --out expected").passes();
    assert_eq!(p.read("out/kernels.rs"), p.read("expected/kernels.rs"));
    let locked = installed("embed ukembed-ukernels --out out").without_iree().run();
    locked.passes().says("according to ukembed.lock");
}

/// A command on a machine that has no Rust, no IREE and no ukembed.
fn on_a_bare_machine(p: &Project, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let path = env::var("PATH").unwrap();
    let is_bare = |dir: &PathBuf| {
        ["cargo", "rustc", "iree-opt", "ukembed"].iter().all(|it| !dir.join(it).exists())
    };
    let mut command = p.command(program);
    command
        .env("PATH", std::env::join_paths(std::env::split_paths(&path).filter(is_bare)).unwrap());
    command.env_remove("UKEMBED_IREE_DIR").env_remove("XDG_CACHE_HOME").env("HOME", p.path("home"));
    command
}

#[test]
#[ignore = "needs what `cargo xtask package` builds"]
fn the_wheel_works_in_a_new_environment_with_no_rust() {
    let p = Project::empty();
    let mut files = fs::read_dir(built("")).unwrap().map(|entry| entry.unwrap().path());
    let wheel = files.find(|file| file.extension().is_some_and(|it| it == "whl")).unwrap();
    p.command("python3").args(["-m", "venv", "my env"]).run().passes();
    // It keeps its home, where its index may be configured.
    let mut pip = on_a_bare_machine(&p, p.path("my env/bin/pip"));
    pip.env("HOME", env::var("HOME").unwrap());
    pip.args(["install", "--no-compile", &format!("{}[iree]", wheel.display())]).run().passes();

    let ukembed = |args: &str| {
        on_a_bare_machine(&p, p.path("my env/bin/ukembed")).args(args.split(' ')).run()
    };
    ukembed("toolchain show")
        .passes()
        .says(PINNED_RELEASE)
        .says("Python environment")
        .says("_runtime_libs");
    ukembed("init k").passes();
    ukembed("verify k --deny-warnings").passes().says("1 of 1 kernel proved");
    ukembed("embed k --out out").passes();
    assert!(p.read("out/kernels.json").contains(r#""level": "run""#));

    p.write("main.c", "#include \"t.h\"\nint main(void) { return t_size() != 2; }\n");
    p.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nfind_package(ukembed REQUIRED)\n\
         ukembed_add_library(t CATALOG k)\nadd_executable(main main.c)\ntarget_link_libraries(main t)\n",
    );
    let prefix = format!("-DCMAKE_PREFIX_PATH={}", p.path("my env").display());
    on_a_bare_machine(&p, "cmake").args(["-B", "b", &prefix]).run().passes();
    on_a_bare_machine(&p, "cmake").args(["--build", "b"]).run().passes().says("passed `run`");
    p.command(p.path("b/main")).run().passes();
}

#[test]
fn the_extra_of_the_wheel_is_the_pinned_release() {
    let extra = format!(
        r#"iree = ["iree-base-compiler=={PINNED_RELEASE}", "iree-base-runtime=={PINNED_RELEASE}"]"#
    );
    assert!(fs::read_to_string(repository().join("pyproject.toml")).unwrap().contains(&extra));
}

#[test]
#[ignore = "needs what `cargo xtask package` builds"]
fn iree_installs_with_a_python_that_its_wheel_does_not_suit() {
    let p = Project::empty();
    let python =
        env::path("UKEMBED_TEST_OLD_PYTHON").expect("micromamba, mamba or conda installs it");
    p.command(&python).arg("--version").run().passes().says("Python 3.8");
    let mut install = p.ukembed("toolchain install");
    let run = install.without_iree().path_first(python.parent().unwrap().into()).run().passes();
    assert!(PathBuf::from(run.stdout.trim_end()).join("iree-run-module").is_file());
}
