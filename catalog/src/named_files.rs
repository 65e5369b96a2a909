//! Files that an MLIR file names, and that a tool then reads from the disk. A verdict depends on them too.

use crate::strings;
use std::path::{Component, Path, PathBuf};
use ukembed_diagnostics::Source;

/// The endings of the files that IREE links into an executable, or takes as one.
const OBJECT_ENDINGS: [&str; 7] = [".bc", ".hsaco", ".co", ".o", ".obj", ".a", ".lib"];

/// The paths that `#hal.executable.object` attributes in `text` may name. IREE takes a relative one
/// from the working folder.
///
/// An alias can stand for a path, so every string with such an ending counts.
pub fn objects(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    if text.contains("executable.object") {
        for string in strings(text.as_bytes()) {
            let path = String::from_utf8_lossy(&string).into_owned();
            if OBJECT_ENDINGS.iter().any(|ending| path.ends_with(ending)) {
                paths.push(path);
            }
        }
    }
    paths
}

/// The other files that the RUN lines of `source` name, as paths from its own folder. They run in an
/// empty folder, so they can get to those only through `%S`, `%p` or `%s`.
pub fn read_by_run_lines(source: &Source) -> Vec<PathBuf> {
    let text = source.text();
    let mut commands = String::new();
    for line in text.lines() {
        if let Some((_, command)) = line.split_once("RUN:").or(line.split_once("DEFINE:")) {
            commands += &format!("{} ", command.replace("%/", "%"));
        }
    }
    let enters_folder = commands.contains("%S") || commands.contains("%p");
    let commands = commands.replace("%s", &format!("%S/{}", source.name())).replace("%p", "%S");
    let folder = source.disk.parent().unwrap_or(Path::new(""));
    let mut paths = Vec::new();
    for word in commands.split(|c: char| c.is_whitespace() || "=<>|;&()'\"@,".contains(c)) {
        let path = word.strip_prefix("%S/").or(enters_folder.then_some(word)).map(Path::new);
        if let Some(path) = path.filter(|path| path.is_relative() && *path != source.name())
            && folder.join(path).is_file()
        {
            paths.push(path.to_owned());
        }
    }
    paths
}

/// A path from the folder of `source`, as one from the catalog.
pub(crate) fn from_catalog(source: &Source, path: &Path) -> PathBuf {
    let mut joined = PathBuf::from(&source.path);
    joined.pop();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if joined.file_name().is_some() => drop(joined.pop()),
            part => joined.push(part),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_are_found_through_aliases_and_not_in_comments() {
        let text = "#path = \"lib/a.bc\"\n// \"b.bc\"\n\
                    #o = #hal.executable.object<{path = #path}> {name = \"k.mlir\"}";
        assert_eq!(objects(text), ["lib/a.bc"]);
        assert!(objects("{name = \"a.bc\"}").is_empty());
    }

    #[test]
    fn run_lines_name_files_in_several_ways() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("sub")).unwrap();
        for name in ["up", "sub/a.mlir", "sub/a.mlir.expected", "sub/near", "sub/cat"] {
            std::fs::write(root.path().join(name), "").unwrap();
        }
        for (text, expected) in [
            ("// RUN: cat %s %s.expected", &["sub/a.mlir.expected"][..]),
            ("// RUN: tool --library=%S/../up <%/p/near %S/absent", &["up", "sub/near"]),
            ("// DEFINE: %{x} = cd %S && grep x near", &["sub/near"]),
            ("// %S/near", &[]),
        ] {
            let source =
                Source::new("sub/a.mlir".into(), root.path().join("sub/a.mlir"), text.into());
            let found = read_by_run_lines(&source);
            let found = Vec::from_iter(found.iter().map(|path| from_catalog(&source, path)));
            assert_eq!(found, Vec::from_iter(expected.iter().map(Path::new)), "{text}");
        }
    }
}
