//! The depfile of `embed`, as GNU make, Ninja and CMake read it.

use crate::support::*;
use std::fs;
use std::time::{Duration, SystemTime};

/// What ukembed says each time that it has run.
const RAN: &str = "passed `lit`";

/// Writes a build file that embeds `catalog`, and returns the command that builds.
fn set_up(p: &Project, tool: &str, catalog: &str) -> &'static str {
    let embed = format!("ukembed embed '{catalog}' --level lit --out out --depfile");
    match tool {
        "make" => {
            p.write(
                "Makefile",
                format!("all: out/k.d\nout/k.d:\n\t{embed} $@\n-include out/k.d\n"),
            );
            // A make that starts again for ever is a failure.
            "timeout 30 make"
        }
        "ninja" => {
            let rule = format!("rule embed\n  command = {embed} $out\n  depfile = $out\n");
            p.write("build.ninja", rule + "build out/k.d: embed\n");
            "ninja"
        }
        generator => {
            let library = format!("ukembed_add_library(t CATALOG \"{catalog}\" LEVEL lit)");
            p.make_cmake_project("C", &library);
            p.cmake("-B b -G").arg(generator).run().passes();
            "cmake --build b --target t_ukembed"
        }
    }
}

fn follows_the_catalog(tool: &str) {
    let catalog = "my (k) ~1";
    let p = Project::empty();
    let path = |name: &str| format!("{catalog}/{name}");
    for name in ["a.mlir", "~b (1).mlir", "(c.mlir", "gfx942/d.mlir"] {
        p.write(&path(name), VALID);
    }
    let command = set_up(&p, tool, catalog);
    let runs = || {
        let run = p.shell(command).run().passes();
        (run.stdout + &run.stderr).matches(RAN).count()
    };
    assert_eq!([runs(), runs()], [1, 0]);
    p.write(&path("~b (1).mlir"), VALID);
    assert_eq!([runs(), runs()], [1, 0]);
    fs::remove_file(p.path(&path("a.mlir"))).unwrap();
    assert_eq!(runs(), 1);
    fs::remove_dir_all(p.path(&path("gfx942"))).unwrap();
    assert_eq!(runs(), 1);

    // No rule can name these, so each build runs ukembed, and runs it once.
    for name in ["old (1)/e.mlir", "it's 50%; a=b:*.mlir"] {
        p.write(&path(name), VALID);
        assert_eq!([runs(), runs()], [1, 1], "{name}");
        p.write(&path(name), INVALID);
        assert_ne!(p.shell(command).run().says("error[parse]").code, Some(0), "{name}");
        let top = name.split('/').next().unwrap();
        p.command("rm").args(["-r", &path(top)]).run().passes();
        assert_eq!(runs(), 1, "{name}");
    }
}

#[test]
fn make_follows_the_catalog() {
    follows_the_catalog("make");
}

#[test]
fn ninja_follows_the_catalog() {
    follows_the_catalog("ninja");
}

#[test]
fn cmake_follows_the_catalog_with_make() {
    follows_the_catalog("Unix Makefiles");
}

#[test]
fn cmake_follows_the_catalog_with_ninja() {
    follows_the_catalog("Ninja");
}

#[test]
fn make_ends_when_the_depfile_can_never_be_the_newest_file() {
    for catalog in [".", "k"] {
        let p = Project::new(&[("k/a.mlir", VALID)]);
        if catalog == "k" {
            let tomorrow = SystemTime::now() + Duration::from_secs(24 * 3600);
            fs::File::open(p.path("k/a.mlir")).unwrap().set_modified(tomorrow).unwrap();
        }
        let command = set_up(&p, "make", catalog);
        for _ in 0..2 {
            assert_eq!(p.shell(command).run().passes().stderr.matches(RAN).count(), 1, "{catalog}");
        }
    }
}
