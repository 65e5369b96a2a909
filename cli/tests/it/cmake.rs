//! `ukembed_add_library` and the generated package, under a real CMake.

use crate::support::*;
use crate::wrong_starters::{STARTER_KERNEL, wrong_forms};
use std::process::Command;

const LIST: &str = "#include <stdio.h>\n#include \"t.h\"\n\
                    int main(void) { for (const iree_file_toc_t* f = t_create(); f->name; ++f) puts(f->name); }";

impl Project {
    pub fn cmake(&self, args: &str) -> Command {
        let mut command = self.command("cmake");
        if args.contains("-B") {
            command
                .arg(concat!("-DUKEMBED_EXECUTABLE=", env!("CARGO_BIN_EXE_ukembed")))
                .arg("--no-warn-unused-cli");
        }
        command.args(args.split_whitespace());
        command
    }

    pub fn make_cmake_project(&self, language: &str, lines: &str) {
        let main = if language == "C" { "main.c" } else { "main.cc" };
        self.write(main, LIST);
        let start = format!(
            "cmake_minimum_required(VERSION 3.20)\nproject(p {language})\nadd_executable(main {main})"
        );
        self.write(
            "CMakeLists.txt",
            format!(
                "{start}\ninclude(\"{}/cmake/ukembed.cmake\")\n{lines}",
                repository().display()
            ),
        );
    }
}

#[test]
fn the_library_follows_the_catalog_and_the_target_list() {
    for (generator, language) in [("Unix Makefiles", "C"), ("Ninja", "CXX")] {
        let p = Project::new(&[
            ("my k/a_gfx942.mlir", VALID),
            ("my k/gfx950/b c.mlir", VALID),
            ("my k/a_gfx90a.mlir", INVALID),
        ]);
        p.make_cmake_project(language, "ukembed_add_library(t CATALOG \"my k\" LEVEL check ALLOW unchecked DENY_WARNINGS)\ntarget_link_libraries(main t)");
        let build = || p.cmake("--build b").run();
        let holds = |names| (build().passes(), p.command(p.path("b/main")).run().prints(names));
        p.cmake("-B b -DGPU_TARGETS=gfx942;gfx950 -G").arg(generator).run().passes();
        holds("a_gfx942.mlir gfx950/b c.mlir");
        build().passes().never_says("Verifying").never_says("Building");

        for table in ["/t.c", "/t.h", "/tConfig.cmake", ""] {
            let path = format!("b/t.ukembed{table}");
            p.command("rm").args(["-r", &path]).run().passes();
            holds("a_gfx942.mlir gfx950/b c.mlir");
            assert!(p.path(&path).exists(), "{generator}: {path}");
            build().passes().never_says("Verifying").never_says("Building");
        }
        // The tables come out the same, so nothing is compiled.
        p.write("my k/a_gfx942.mlir", VALID);
        build().passes().says("Verifying").never_says("Building");

        p.write("my k/gfx950/new.mlir", VALID);
        holds("a_gfx942.mlir gfx950/b c.mlir gfx950/new.mlir");
        p.write("my k/gfx950/new.mlir", INVALID);
        for _ in 0..2 {
            assert_ne!(build().says("new.mlir:3:").code, Some(0));
        }
        std::fs::rename(p.path("my k/gfx950/new.mlir"), p.path("my k/gfx950/$(x);[#.mlir"))
            .unwrap();
        p.write("my k/gfx950/$(x);[#.mlir", VALID);
        holds("a_gfx942.mlir gfx950/$(x);[#.mlir gfx950/b c.mlir");
        p.write("my k/gfx950/$(x);[#.mlir", INVALID);
        assert_ne!(build().code, Some(0));

        p.cmake("-B b -DGPU_TARGETS=mi300x").run().passes();
        holds("a_gfx942.mlir");
        p.cmake("-B b -DUKEMBED_TARGETS=").run().passes();
        holds("");
    }
}

#[test]
fn an_edit_during_a_build_that_changes_no_table_is_seen_by_the_next() {
    let p = Project::new(&[("k/a.mlir", VALID), ("invalid", INVALID)]);
    p.wrap_iree("if [ -e \"$here/edit\" ]; then rm -f \"$here/edit\"; cp \"$here/invalid\" \"$here/k/a.mlir\"; fi");
    p.make_cmake_project(
        "C",
        "ukembed_add_library(t CATALOG k LEVEL check)\ntarget_link_libraries(main t)",
    );
    p.cmake("-B b -G Ninja").run().passes();
    p.cmake("--build b").run().passes();
    p.write("edit", "");
    p.write("k/test/b.mlir", format!("{VALID}// Only this is new.\n").replace("%s", "%s >%t"));
    p.cmake("--build b").run();
    assert_eq!(p.read("k/a.mlir"), INVALID);
    assert_ne!(p.cmake("--build b").run().says("a.mlir:3:").code, Some(0));
}

#[test]
fn the_package_lists_only_what_was_built() {
    let manifest = "component.mha.files = ['mha_*']\ncomponent.gemm.files = ['gemm_*']";
    let p = Project::new(&[
        ("k/mha_gfx942.mlir", VALID),
        ("k/gemm_gfx1100.mlir", VALID),
        ("k/ukembed.toml", manifest),
    ]);
    p.run("embed k --out out --name t --emit cmake --targets gfx1100").passes();
    assert!(!p.read("out/tConfig.cmake").contains("mha"));
    std::fs::rename(p.path("out"), p.path("moved")).unwrap();
    let configure = |components: &str| {
        let show =
            "message(\"found: ${t_COMPONENTS} ${t_gemm_FOUND} ${t_mha_FOUND} ${t_gemm_TARGETS}\")";
        let find =
            format!("find_package(t REQUIRED {components} PATHS \"${{CMAKE_SOURCE_DIR}}/moved\")");
        p.make_cmake_project(
            "C",
            &format!("{find}\n{find}\n{show}\ntarget_link_libraries(main t::t)"),
        );
        p.cmake("-B b").run()
    };
    configure("COMPONENTS gemm OPTIONAL_COMPONENTS mha")
        .passes()
        .says("found: gemm TRUE FALSE gfx1100");
    p.cmake("--build b").run().passes();
    p.command(p.path("b/main")).run().prints("gemm_gfx1100.mlir");
    configure("COMPONENTS gemm mha").exits(1).says("[mha]").says("[gfx1100]");
}

#[test]
fn a_required_list_that_is_empty_names_its_variable() {
    let p = Project::new(&[("k/a_gfx942.mlir", VALID)]);
    let libraries = "ukembed_add_library(t CATALOG k LEVEL check REQUIRE_TARGETS)\n\
                     ukembed_add_library(any CATALOG k LEVEL check)";
    p.make_cmake_project("C", libraries);
    let embed = |name: &str| p.cmake(&format!("--build b --target {name}_ukembed")).run();
    p.cmake("-B b").env("GPU_TARGETS", "").run().passes();
    embed("t").exits(2).says("the list from GPU_TARGETS in CMake's environment is empty");
    for list in [";", "", " "] {
        p.cmake("-B b").arg(format!("-DGPU_TARGETS='{list}'")).run().passes();
        embed("t").exits(2).says("the list from the CMake variable GPU_TARGETS is empty");
    }
    embed("any").passes().says("1 file passed");
    p.cmake("-B b").env("GPU_TARGETS", "gfx942").run().passes();
    embed("t").passes().says("1 file passed");
}

#[test]
fn with_no_option_a_wrong_kernel_fails_the_build() {
    let p = Project::starter(&[]);
    p.make_cmake_project("C", "ukembed_add_library(t CATALOG k)\ntarget_link_libraries(main t)");
    p.cmake("-B b").run().passes();
    let build = || p.cmake("--build b").run();
    let path = format!("k/{STARTER_KERNEL}");
    let right = p.read(&path);
    for (kernel, rule) in wrong_forms(&right) {
        p.write(&path, kernel);
        build().exits(2).says(rule);
    }

    // The manifest's level counts when the call names none.
    let manifest = p.read("k/ukembed.toml");
    p.write("k/ukembed.toml", format!("level = 'check'\n{manifest}"));
    build().passes().says("passed `check`");

    p.write("k/ukembed.toml", manifest);
    p.write(&path, right);
    build().passes().says("passed `run`").never_says("warning");
}

#[test]
fn with_no_option_a_locked_catalog_needs_no_iree() {
    for level in ["check", "run"] {
        let p = Project::new(&[("k/a_gfx942.mlir", VALID)]);
        p.run(&format!("lock k --level {level}")).passes();
        p.make_cmake_project("C", "ukembed_add_library(t CATALOG k)");
        p.cmake("-B b").run().passes();
        let run = p.cmake("--build b --target t").without_iree().run().passes();
        run.says(&format!("passed `{level}`")).says("according to ukembed.lock");
    }
}
