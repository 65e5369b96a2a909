//! What can be told about a command without running it.

/// Whether the command does no more than parse the file, perhaps less strictly than we already have.
pub(super) fn only_parses(command: &str) -> bool {
    let is_lenient = |word: &&str| {
        ["-allow-unregistered-dialect", "--allow-unregistered-dialect"].contains(word)
    };
    command.split_ascii_whitespace().filter(|word| !is_lenient(word)).eq(["iree-opt", "%s"])
}

/// Whether the command surely reads nothing but the file itself, `iree-opt` and FileCheck.
///
/// It runs in an empty folder, so another file can be reached only through a path with `/` or `..`
/// in it, a substitution, or the shell's expansions. Passes also open paths that the IR names.
pub(super) fn is_self_contained(command: &str, file: &str) -> bool {
    if command.contains(['$', '`', '~', '/', '\\', '#']) || command.contains("..") {
        return false;
    }
    let command = command.replace("2>&1", " ");
    let is_stage = |stage: &str| {
        let words = shlex::split(stage).unwrap_or_default();
        let mut words =
            words.iter().map(String::as_str).skip_while(|word| ["not", "--crash"].contains(word));
        let is_argument = |word: &str| {
            let word = if word == "%s" { "" } else { word.strip_suffix("=%s").unwrap_or(word) };
            !word.contains(['%', '<', '>', ';', '&', '*', '?'])
        };
        matches!(words.next(), Some("iree-opt" | "FileCheck")) && words.all(is_argument)
    };
    command.split('|').all(is_stage) && !file.contains("\"/") && !file.contains("\"..")
}

#[test]
fn only_what_reads_nothing_else_is_self_contained() {
    for command in [
        "iree-opt --pass-pipeline='builtin.module(cse{a=b})' %s | FileCheck %s --check-prefix=A",
        "not iree-opt %s 2>&1 | FileCheck --input-file=%s %s",
    ] {
        assert!(is_self_contained(command, ""), "{command}");
        assert!(!is_self_contained(command, "path = \"/lib/a.o\""), "{command}");
    }
    for command in [
        "iree-opt %S/other.mlir",
        "iree-opt %s | FileCheck %s.expected",
        "iree-opt --library=/etc/x %s",
        "iree-opt $FLAGS %s",
        "iree-opt %s; date",
        "iree-opt %s && date",
        "iree-opt %s || date",
        "iree-opt %s | grep x",
        "iree-opt <(date)",
        "iree-compile %s",
    ] {
        assert!(!is_self_contained(command, ""), "{command}");
    }
}
