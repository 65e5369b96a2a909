//! The C table under real compilers, and `c-embed-data` beside the tool that it stands in for.

use crate::support::*;
use std::collections::BTreeSet;
use std::path::PathBuf;
use ukembed_host::env;

pub const COMPILERS: [&str; 4] =
    ["gcc -std=c11", "clang -std=c11", "g++ -std=c++17 -x c++", "clang++ -std=c++17 -x c++"];
pub const STRICT: &str =
    "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wundef -Werror -O2 -Iout";

/// Prints each row of the table `t`: its name, alignment and size, then its bytes and the NUL.
pub const DUMP: &str = r#"
#include <stdint.h>
#include <stdio.h>
int main(void) {
  const iree_file_toc_t* file = t_create();
  for (; file->name; ++file) {
    printf("%s %d %zu ", file->name, (int)((uintptr_t)file->data % 64), file->size);
    for (size_t i = 0; i <= file->size; ++i) printf("%02x", (unsigned char)file->data[i]);
    puts("");
  }
  return file != t_create() + t_size();
}
"#;

pub fn row(name: &str, bytes: &[u8]) -> String {
    format!("{name} 0 {} {}00\n", bytes.len(), ukembed_diagnostics::hex(bytes))
}

pub fn build_and_run(p: &Project, command: &str) -> String {
    let mut words = command.split(' ');
    p.command(words.next().unwrap()).args(words).args(["-o", "main"]).run().passes();
    p.command(p.path("main")).run().passes().stdout
}

fn real_tool() -> PathBuf {
    let tool = env::cache_home()
        .unwrap()
        .join("test-tools/iree-runtime/iree/_runtime_libs/iree-c-embed-data");
    assert!(tool.is_file(), "`cargo xtask test` installs iree-c-embed-data");
    tool
}

#[test]
fn tables_compile_cleanly_and_hold_the_files() {
    let files = [
        ("gfx942/big.mlir", "// 0123456789\n".repeat(6000).into_bytes()),
        ("gfx942/empty.mlir", Vec::new()),
        ("gfx942/long line.mlir", format!("// {}", "x".repeat(9000)).into_bytes()),
        ("gfx942/odd ??! \"*\\ @N@ é.mlir", b"// ???/ \"\\ \xff7 \x001 */\r\nmodule {}".into()),
    ];
    let p = Project::new(&[("k/ukembed.toml", "component.big-one.files = ['**/big.mlir']")]);
    files.iter().for_each(|(path, bytes)| p.write(&format!("k/{path}"), bytes));
    let full: String = files.iter().map(|(path, bytes)| row(path, bytes)).collect();
    for (targets, test, expected) in [
        ("gfx942", "!T_HAVE_BIG_ONE || !T_HAVE_BIG_ONE_FOR_GFX942", &*full),
        ("gfx90a", "defined T_HAVE_BIG_ONE", ""),
    ] {
        p.run(&format!("embed k --out out --emit c --name t --targets {targets}")).passes();
        p.write(
            "main.c",
            format!("#include \"t.h\"\n#include \"t.h\"\n#if {test}\n#error\n#endif\n{DUMP}"),
        );
        for compiler in COMPILERS {
            assert_eq!(
                build_and_run(&p, &format!("{compiler} {STRICT} main.c out/t.c")),
                expected,
                "{compiler}"
            );
        }
    }
}

#[test]
fn flattened_tables_sit_beside_irees_own() {
    let p = Project::new(&[("k/z/a_gfx942.mlir", ""), ("k/b.mlir", ""), ("other", "")]);
    p.run("embed k --out out --emit c --name t --flatten").passes();
    p.command(real_tool()).args(["--output_header=out/iree.h", "other"]).run().passes();
    let check = "static int found(void) { return t_find(\"a_gfx942.mlir\") == t_create() + 1 && !t_find(\"z/a_gfx942.mlir\"); }";
    for [first, second] in [["t.h", "iree.h"], ["iree.h", "t.h"]] {
        let main = DUMP.replace("return file !=", "return !found() || file !=");
        p.write("main.cc", format!("#include \"{first}\"\n#include \"{second}\"\n{check}{main}"));
        assert_eq!(
            build_and_run(&p, "gcc -Wall -Werror -Iout main.cc out/t.c"),
            row("b.mlir", b"") + &row("a_gfx942.mlir", b"")
        );
    }
    p.write("k/gfx950/b.mlir", "");
    p.run("embed k --out out --emit c --flatten").fails_once(1, "both flatten to `b.mlir`");
}

#[test]
fn c_embed_data_matches_the_real_tool() {
    let every_byte: Vec<u8> = (0..=255).cycle().take(70_000).collect();
    let files = [
        ("d/z.bin", &every_byte[..]),
        ("d/sub/é \"1\".txt", &every_byte[..999]),
        ("empty", b""),
        ("d/a\\b", b"??)"),
    ];
    let p = Project::new(&files);
    p.write("main.c", format!("#include \"t.h\"\n{DUMP}"));
    for flags in ["", "--flatten", "-strip_prefix=d/", "--strip_prefix=d --flatten=false"] {
        let dumps = [p.command(real_tool()), p.ukembed("c-embed-data")].map(|mut tool| {
            tool.args(["--identifier=t", "--output_header=t.h"]).args(files.map(|file| file.0));
            tool.arg("--output_impl=t.c").args(flags.split_whitespace()).run().passes();
            build_and_run(&p, "gcc main.c t.c")
        });
        assert_eq!(dumps[0].lines().count(), 4);
        assert!(dumps[0] == dumps[1], "{flags}");
    }
    for compiler in COMPILERS {
        build_and_run(&p, &format!("{compiler} {STRICT} main.c t.c"));
    }
    p.run("c-embed-data --output_impl=t.c missing").fails_once(2, "cannot read missing");
    p.run("c-embed-data --identifier t").fails_once(2, "unknown flag `--identifier`");
}

/// The names to try are those that the compilers show to be in use where a table is compiled.
#[test]
fn a_name_is_refused_or_compiles() {
    let p = Project::new(&[("k/a.mlir", VALID)]);
    p.run("lock k --level check").passes();
    let embed = |name: &str| {
        let args = format!("embed k --out {name} --name {name} --emit c --compress --level check");
        p.run(&args)
    };
    embed("t").passes();
    let mut names =
        BTreeSet::from(["stdio", "timer", "ukembed", "iree_file", "_"].map(String::from));
    for compiler in COMPILERS {
        let source = p.shell(&format!("{compiler} -E -dD t/t.c")).run().passes().stdout;
        for word in source.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)) {
            let endings = [".h", "_create", "_size", "_find", "_device"];
            let stem = endings.iter().find_map(|ending| word.strip_suffix(ending));
            let stem = stem.filter(|stem| !stem.is_empty() && !stem.contains('.'));
            names.extend(stem.filter(|stem| !stem.starts_with(char::is_numeric)).map(String::from));
        }
    }
    let (refused, taken): (Vec<_>, Vec<_>) =
        names.iter().partition(|name| embed(name).code != Some(0));
    assert!(refused.contains(&&"features".into()) && taken.contains(&&"t".into()), "{refused:?}");

    // Each table's folder is on the include path of all.
    let folders: String = taken.iter().map(|name| format!(" -I{name}")).collect();
    p.write("all.c", String::from_iter(taken.iter().map(|it| format!("#include \"{it}.c\"\n"))));
    for compiler in COMPILERS {
        p.shell(&format!("{compiler} -fsyntax-only{folders} all.c")).run().passes();
    }

    embed("stddef").fails_once(2, "would hide the system's <stddef.h>");
    embed("timer").fails_once(2, "the name of one in the C library");
    assert!(!p.path("stddef").exists());
    p.run("embed k --out out --name stddef --emit rust,json --level check").passes();
}
