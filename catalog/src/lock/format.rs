//! A lock as TOML.

use super::contents::Contents;
use crate::toml::{self, Item};
use crate::{Catalog, Demands, Diagnostic, Level, Result, Source, hex, join, sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub const LOCK: &str = "ukembed.lock";

/// Raise this only for a change that an older reader must not overlook. Unknown keys are ignored.
const VERSION: u64 = 2;
/// A lock without this line may be from a ukembed that read `[probes]` and compiled none of them.
const PROGRAMS: &str = "programs = \"compiled\"\n";

type Read<T> = std::result::Result<T, Box<Diagnostic>>;

#[derive(Debug, PartialEq, Eq)]
pub struct Lock {
    pub ukembed: String,
    pub iree: String,
    /// By name, since a later ukembed may know more levels.
    pub level: String,
    /// The rules that the call allowed. Format 1 lists the manifest's too.
    pub allow: BTreeSet<String>,
    pub warnings: u64,
    /// The files that were partly unchecked.
    pub unchecked: BTreeSet<String>,
    /// Whether the catalog has programs, and they were compiled.
    pub has_compiled_programs: bool,
    pub contents: Contents,
}

impl Lock {
    /// The catalog's lock, if it has one. The inner error is a lock that cannot be used.
    pub fn read(catalog: &Catalog) -> Result<Option<Read<Self>>> {
        Ok(Source::read_optional(&catalog.root, LOCK)?.as_ref().map(Self::parse))
    }

    fn parse(source: &Arc<Source>) -> Read<Self> {
        toml::read(source, "lock", |top| {
            let version = top.get("version")?;
            let is_sealed = match version.number()? {
                1 => false,
                VERSION => true,
                _ => {
                    return Err(version
                        .fault("it is in a format that needs a newer ukembed")
                        .into());
                }
            };
            let test_data = if is_sealed { Some(digests(top.get("test-data")?)?) } else { None };
            let lock = Self {
                ukembed: top.get("ukembed")?.string()?.into(),
                iree: top.get("iree")?.string()?.into(),
                level: top.get("level")?.string()?.into(),
                allow: names(top.get("allow")?)?,
                warnings: top.get("warnings")?.number()?,
                unchecked: names(top.get("unchecked")?)?,
                has_compiled_programs: top.get("programs").is_ok(),
                contents: Contents { files: digests(top.get("files")?)?, test_data },
            };
            if is_sealed && top.get("seal")?.string()? != lock.seal() {
                let why = "it was merged or edited, so no one run verified what it records";
                return Err(top.get("seal")?.fault(why).into());
            }
            Ok(lock)
        })
    }

    /// Whether it is in format 1, which has no seal and no test data.
    pub fn is_format_1(&self) -> bool {
        self.contents.test_data.is_none()
    }

    /// One digest of the verdict and of all that it is about. Two branches that each renew the lock
    /// both change this line, so Git cannot merge them. Neither side's seal fits a mixture.
    fn seal(&self) -> String {
        let mut text = format!("{}\n{}\n{}\n", quote(&self.iree), self.level, self.warnings);
        text += &format!("{}\n{}\n", list(&self.allow), list(&self.unchecked));
        if self.has_compiled_programs {
            text += PROGRAMS;
        }
        for (path, digest) in self.contents.entries() {
            text += &format!("{} {digest}\n", quote(path));
        }
        hex(&sha256(text.as_bytes()))
    }

    /// Why this lock proves less than a build asks for, if it does, and the flag that mends that.
    pub(super) fn weakness(&self, demands: &Demands) -> Option<(String, String)> {
        let (locked, level) = (&self.level, demands.level);
        if Level::named(locked).is_none_or(|locked| locked < level) {
            let why = format!("it records the level `{locked}`, and this build asks for `{level}`");
            return Some((why, format!("--level={level}")));
        }
        if let Some(rule) = self.allow.iter().find(|rule| !demands.allow.contains(rule)) {
            let why = format!("it allows `{rule}`, and this build does not");
            return Some((why, format!("--allow={}", demands.allow.join(","))));
        }
        if demands.deny_warnings && self.warnings > 0 {
            let why = "it passed with warnings, and this build denies them";
            return Some((why.into(), "--deny-warnings".into()));
        }
        None
    }
}

pub(super) fn names(list: Item<'_>) -> Read<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for (name, _) in list.strings()? {
        names.insert(name.into());
    }
    Ok(names)
}

fn digests(table: Item<'_>) -> Read<BTreeMap<String, String>> {
    let mut digests = BTreeMap::new();
    for file in table.entries()? {
        digests.insert(file.key.into(), file.string()?.into());
    }
    Ok(digests)
}

/// Paths hold no control characters, so these are the only escapes that TOML needs.
fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn list(items: &BTreeSet<String>) -> String {
    format!("[{}]", join(items.iter().map(|item| quote(item))))
}

#[cfg(any(test, feature = "cli"))]
impl std::fmt::Display for Lock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let table = |digests: &BTreeMap<String, String>| -> String {
            digests
                .iter()
                .map(|(path, sum)| format!("{} = {}\n", quote(path), quote(sum)))
                .collect()
        };
        writeln!(
            f,
            "# Written by `ukembed lock`. While it matches this folder, builds need no IREE."
        )?;
        writeln!(f, "# After a merge, run `ukembed lock` again. It keeps `level` and `allow`.")?;
        writeln!(f, "version = {VERSION}")?;
        writeln!(f, "ukembed = {}", quote(&self.ukembed))?;
        writeln!(f, "seal = {}", quote(&self.seal()))?;
        writeln!(f, "iree = {}", quote(&self.iree))?;
        writeln!(f, "level = {}", quote(&self.level))?;
        writeln!(f, "allow = {}", list(&self.allow))?;
        writeln!(f, "warnings = {}", self.warnings)?;
        writeln!(f, "unchecked = {}", list(&self.unchecked))?;
        if self.has_compiled_programs {
            f.write_str(PROGRAMS)?;
        }
        write!(f, "\n[files]\n{}", table(&self.contents.files))?;
        write!(
            f,
            "\n[test-data]\n{}",
            self.contents.test_data.iter().map(table).collect::<String>()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every later release must go on reading both of these.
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

    fn parse(text: &str) -> Read<Lock> {
        Lock::parse(&Source::new(LOCK.into(), LOCK.into(), text.into()))
    }

    fn saved_forms(text: &str) -> [String; 3] {
        [text.into(), text.trim_end().into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
    }

    #[test]
    fn format_2_reads_back_whole_however_it_was_saved() {
        for text in saved_forms(FORMAT_2) {
            assert_eq!(parse(&text).unwrap().to_string(), FORMAT_2);
        }
    }

    #[test]
    fn format_1_holds_the_same_without_test_data() {
        let mut expected = parse(FORMAT_2).unwrap();
        expected.contents.test_data = None;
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
            let error = parse(&FORMAT_2.replace(old, new)).unwrap_err();
            assert!(error.message.contains("merged or edited"), "{old}");
        }
    }

    #[test]
    fn a_later_format_is_refused_by_name() {
        let error = parse(&FORMAT_2.replace("version = 2", "version = 3")).unwrap_err();
        assert!(error.message.contains("newer ukembed"));
    }

    #[test]
    fn a_lock_must_be_as_strict_as_the_build() {
        let lock = parse(FORMAT_1).unwrap();
        let weakness = |level, allow: &[&str], deny_warnings| {
            let allow = allow.iter().map(|rule| rule.to_string()).collect();
            lock.weakness(&Demands { level, allow, deny_warnings, require_targets: false })
        };
        assert_eq!(weakness(Level::Lit, &["unchecked"], false), None);
        assert!(weakness(Level::Check, &["unchecked"], false).unwrap().0.contains("`lit`"));
        assert!(weakness(Level::Lit, &[], false).unwrap().0.contains("`unchecked`"));
        assert!(weakness(Level::Lit, &["unchecked"], true).unwrap().0.contains("warnings"));
    }
}
