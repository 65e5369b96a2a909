//! A lock, its seal, and reading it from TOML.

use super::contents::{Contents, StringsByPath};
use crate::toml::{self, Item};
use crate::{Catalog, Level, SortedSet};
use std::sync::Arc;
use ukembed_diagnostics::{Result, Rule, Source, hex, join, sha256};

pub const LOCK: &str = "ukembed.lock";
/// The format that is written. Raise it only for a change that an older reader must not overlook:
/// unknown keys are ignored.
pub const VERSION: u64 = 3;
/// A lock without this line may be from a ukembed that read `[probes]` and compiled none of them.
pub(crate) const PROGRAMS: &str = "programs = \"compiled\"\n";

#[derive(Debug, PartialEq, Eq)]
pub struct Lock {
    /// Format 1 has no seal and no test data. Neither it nor format 2 has objects, or the fields
    /// that say "from format 3".
    pub version: u64,
    pub ukembed: String,
    pub iree: String,
    /// By name, since a later ukembed may know more levels.
    pub level: String,
    /// The rules that the call allowed. Format 1 lists the manifest's too.
    pub allow: SortedSet<String>,
    pub warnings: u64,
    /// The files that were partly unchecked.
    pub unchecked: SortedSet<String>,
    /// From format 3: for each of those, the name of the first level that it did not finish.
    pub undone: StringsByPath,
    /// From format 3: the processors that patterns and kernels were verified for.
    pub processors: SortedSet<String>,
    /// From format 3: the files whose verdict depends on a target, and that every device is offered.
    pub untargeted: SortedSet<String>,
    /// Whether the catalog has programs, and they were compiled.
    pub has_compiled_programs: bool,
    pub contents: Contents,
}

impl Lock {
    /// The catalog's lock, if it has one. The inner error is a lock that cannot be used.
    pub fn read(catalog: &Catalog) -> Result<Option<toml::Result<Self>>> {
        Ok(Source::read_optional(&catalog.root, LOCK)?.as_ref().map(Self::parse))
    }

    fn parse(source: &Arc<Source>) -> toml::Result<Self> {
        toml::read(source, Rule::Lock, |top| {
            let version = top.get("version")?.number()?;
            if !(1..=VERSION).contains(&version) {
                let why = "it is in a format that needs a newer ukembed";
                return Err(top.get("version")?.fault(why).into());
            }
            let names_since = |format, key| match version >= format {
                true => names(top.get(key)?),
                false => Ok(SortedSet::default()),
            };
            let table_since = |format, key| match version >= format {
                true => strings_by_key(top.get(key)?),
                false => Ok(StringsByPath::new()),
            };
            let lock = Self {
                version,
                ukembed: top.get("ukembed")?.string()?.into(),
                iree: top.get("iree")?.string()?.into(),
                level: top.get("level")?.string()?.into(),
                allow: names_since(1, "allow")?,
                warnings: top.get("warnings")?.number()?,
                unchecked: names_since(1, "unchecked")?,
                undone: table_since(3, "undone")?,
                processors: names_since(3, "processors")?,
                untargeted: names_since(3, "untargeted")?,
                has_compiled_programs: top.get("programs").is_ok(),
                contents: Contents {
                    files: table_since(1, "files")?,
                    test_data: table_since(2, "test-data")?,
                    objects: table_since(3, "objects")?,
                },
            };
            if version >= 2 && top.get("seal")?.string()? != lock.seal() {
                let why = "it was merged or edited, so no one run verified what it records";
                return Err(top.get("seal")?.fault(why).into());
            }
            Ok(lock)
        })
    }

    /// The first level that an unchecked file is not known to have finished.
    pub(super) fn first_undone(&self, path: &str) -> Level {
        self.undone.get(path).and_then(|name| Level::named(name)).unwrap_or(Level::Lit)
    }

    /// One digest of the verdict and of all that it is about. Two branches that each renew the lock
    /// both change this line, so Git cannot merge them. Neither side's seal fits a mixture.
    pub(crate) fn seal(&self) -> String {
        let mut text = format!("{}\n{}\n{}\n", quote(&self.iree), self.level, self.warnings);
        text += &format!("{}\n{}\n", list(&self.allow), list(&self.unchecked));
        if self.has_compiled_programs {
            text += PROGRAMS;
        }
        if self.version >= 3 {
            text += &format!("{}\n{}\n", list(&self.processors), list(&self.untargeted));
        }
        for (name, table) in self.tables() {
            if self.version >= 3 {
                text += name;
            }
            for (path, value) in table {
                text += &format!("{} {value}\n", quote(path));
            }
        }
        hex(&sha256(text.as_bytes()))
    }

    pub(crate) fn tables(&self) -> [(&'static str, &StringsByPath); 4] {
        let Contents { files, test_data, objects } = &self.contents;
        [("undone", &self.undone), ("files", files), ("test-data", test_data), ("objects", objects)]
    }
}

pub(crate) fn names(list: Item<'_>) -> toml::Result<SortedSet<String>> {
    let mut names = SortedSet::default();
    for (name, _) in list.strings()? {
        names.insert(name.into());
    }
    Ok(names)
}

fn strings_by_key(table: Item<'_>) -> toml::Result<StringsByPath> {
    let mut strings = StringsByPath::new();
    for file in table.entries()? {
        strings.insert(file.key.into(), file.string()?.into());
    }
    Ok(strings)
}

/// Paths hold no control characters, so these are the only escapes that TOML needs.
pub(crate) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(crate) fn list(items: &SortedSet<String>) -> String {
    format!("[{}]", join(items.iter().map(|item| quote(item))))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Every later release must go on reading each of these.
    const FORMAT_1: &str = r#"# Written by `ukembed lock`. While it matches this folder, builds need no IREE.
version = 1
ukembed = "0.1.0"
iree = "3.14.0rc20261115"
level = "lit"
allow = ["unchecked"]
warnings = 2
unchecked = ["a.mlir"]

[files]
"a.mlir" = "00"
"é \"q\"\\.mlir" = "11"
"#;
    const FORMAT_2: &str = r#"# Written by `ukembed lock`. While it matches this folder, builds need no IREE.
# After a merge, run `ukembed lock` again. It keeps `level` and `allow`.
version = 2
ukembed = "0.1.0"
seal = "3986d8586f6a0601f75f95ea5955dda8c45a11857192d0d74507a17a9a833c28"
iree = "3.14.0rc20261115"
level = "lit"
allow = ["unchecked"]
warnings = 2
unchecked = ["a.mlir"]

[files]
"a.mlir" = "00"
"é \"q\"\\.mlir" = "11"

[test-data]
"test/expected.txt" = "22"
"#;

    pub(crate) const FORMAT_3: &str = r#"# Written by `ukembed lock`. While it matches this folder, builds need no IREE.
# After a merge, run `ukembed lock` again. It keeps `allow`.
version = 3
ukembed = "0.1.0"
seal = "804f41503d63918d5d0e434c5605fbc14a5b72a18f4bbaf8ab3ab8e3a3abc40e"
iree = "3.14.0rc20261115"
level = "lit"
allow = ["unchecked"]
warnings = 2
unchecked = ["a.mlir"]
processors = ["gfx942"]
untargeted = ["b.mlir"]

[undone]
"a.mlir" = "check"

[files]
"a.mlir" = "00"
"é \"q\"\\.mlir" = "11"

[test-data]
"test/expected.txt" = "22"

[objects]
"lib/sum.bc" = "33"
"#;

    pub(crate) fn parse(text: &str) -> toml::Result<Lock> {
        Lock::parse(&Source::new(LOCK.into(), LOCK.into(), text.into()))
    }

    pub(crate) fn saved_forms(text: &str) -> [String; 3] {
        [text.into(), text.trim_end().into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
    }

    #[test]
    fn earlier_formats_hold_the_same_without_the_later_keys() {
        let mut expected = Lock { version: 2, ..parse(FORMAT_3).unwrap() };
        expected.undone.clear();
        expected.processors = SortedSet::default();
        expected.untargeted = SortedSet::default();
        expected.contents.objects.clear();
        for text in saved_forms(FORMAT_2) {
            assert_eq!(parse(&text).unwrap(), expected);
        }
        expected.version = 1;
        expected.contents.test_data.clear();
        for text in saved_forms(FORMAT_1) {
            assert_eq!(parse(&text).unwrap(), expected);
        }
    }

    #[test]
    fn the_seal_covers_the_verdict_and_every_digest() {
        for (old, new) in [
            ("3.14.0", "3.13.0"),
            ("\"lit\"", "\"run\""),
            ("[\"unchecked\"]", "[]"),
            ("warnings = 2", "warnings = 0"),
            ("[\"a.mlir\"]", "[]"),
            ("warnings = 2", "warnings = 2\nprograms = 'compiled'"),
            ("\"00\"", "\"01\""),
            ("\"22\"", "\"23\""),
            ("\"a.mlir\" = \"00\"\n", ""),
        ] {
            for text in [FORMAT_2, FORMAT_3] {
                let error = parse(&text.replace(old, new)).unwrap_err();
                assert!(error.message.contains("merged or edited"), "{old}");
            }
        }
        let moved_to_files = (
            "\n[test-data]\n\"test/expected.txt\" = \"22\"",
            "\"test/expected.txt\" = \"22\"\n[test-data]",
        );
        for (old, new) in [
            ("gfx942", "gfx950"),
            ("b.mlir", "c.mlir"),
            ("\"check\"", "\"run\""),
            ("\"33\"", "\"34\""),
            moved_to_files,
        ] {
            let error = parse(&FORMAT_3.replace(old, new)).unwrap_err();
            assert!(error.message.contains("merged or edited"), "{old}");
        }
    }

    #[test]
    fn a_later_format_is_refused_by_name() {
        let error = parse(&FORMAT_3.replace("version = 3", "version = 4")).unwrap_err();
        assert!(error.message.contains("newer ukembed"));
    }
}
