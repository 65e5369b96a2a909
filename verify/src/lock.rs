//! `ukembed.lock`: the record that lets a build go without IREE.

use crate::{Level, jobs};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;
use ukembed_catalog::{Catalog, Error, Result, Source, hex, sha256, toml};

pub const LOCK: &str = "ukembed.lock";

/// Raise this only for a change that an older reader must not overlook. Unknown keys are ignored.
const VERSION: u64 = 1;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lock {
    pub ukembed: String,
    pub iree: String,
    /// By name, since a later ukembed may know more levels.
    pub level: String,
    pub allow: BTreeSet<String>,
    pub warnings: u64,
    /// The files that were partly unchecked.
    pub unchecked: BTreeSet<String>,
    /// The SHA-256 of each MLIR file and of the manifest.
    pub files: BTreeMap<String, String>,
}

fn locked_sources(catalog: &Catalog) -> impl Iterator<Item = &Arc<Source>> {
    catalog.sources().chain(&catalog.manifest.source)
}

impl Lock {
    pub(crate) fn digests(catalog: &Catalog) -> BTreeMap<String, String> {
        locked_sources(catalog).map(|source| (source.path.clone(), hex(source.sha256()))).collect()
    }

    pub(crate) fn parse(source: &Arc<Source>) -> Result<Self> {
        toml::read(source, "lock", |top| {
            let version = top.get("version")?;
            if version.number()? != VERSION {
                return Err(version.fault("it is in a format that needs a newer ukembed").into());
            }
            let text = |key| top.get(key)?.string().map(String::from);
            let set = |key| {
                top.get(key)?.strings().map(|all| all.iter().map(|(s, _)| s.to_string()).collect())
            };
            let files = top.get("files")?.entries()?.into_iter();
            Ok(Self {
                ukembed: text("ukembed")?,
                iree: text("iree")?,
                level: text("level")?,
                allow: set("allow")?,
                warnings: top.get("warnings")?.number()?,
                unchecked: set("unchecked")?,
                files: files
                    .map(|file| file.string().map(|sum| (file.key.into(), sum.into())))
                    .collect::<std::result::Result<_, _>>()?,
            })
        })
    }

    /// The catalog's lock, if it has one. The inner error says why it does not match the catalog.
    pub(crate) fn read(catalog: &Catalog) -> Result<Option<std::result::Result<Self, String>>> {
        let Some(source) = Source::read_optional(&catalog.root, LOCK)? else { return Ok(None) };
        // Hashing is most of a locked build, and each file keeps its digest.
        let sources: Vec<_> = locked_sources(catalog).collect();
        let shares: Vec<_> = sources.chunks(64).collect();
        jobs::map(&shares, |share| {
            Ok(share.iter().map(|source| *source.sha256()).collect::<Vec<_>>())
        })?;
        Ok(Some(match Self::parse(&source) {
            Ok(lock) => lock.difference(catalog).map_or(Ok(lock), Err),
            Err(Error::Faults(faults)) => {
                Err(faults.iter().map(|fault| fault.message.as_str()).collect())
            }
            Err(error) => return Err(error),
        }))
    }

    fn difference(&self, catalog: &Catalog) -> Option<String> {
        let differs = |source: &Arc<Source>| {
            let why = match self.files.get(&source.path) {
                Some(sum) if *sum == hex(source.sha256()) => return None,
                Some(sum) if differs_in_line_ends(source, sum) => {
                    "has other line ends (did Git convert them?)"
                }
                Some(_) => "has changed",
                None => "was added",
            };
            Some(format!("{} {why}", source.path))
        };
        let present: BTreeSet<_> = locked_sources(catalog).map(|source| &source.path).collect();
        let removed = self
            .files
            .keys()
            .filter(|path| !present.contains(path))
            .map(|path| format!("{path} was removed"));
        let mut all = locked_sources(catalog).filter_map(differs).chain(removed);
        let shown: Vec<_> = all.by_ref().take(5).collect();
        let more = if all.next().is_some() { "; and more" } else { "" };
        (!shown.is_empty()).then(|| shown.join("; ") + more)
    }

    /// Why this lock proves less than a build asks for, if it does.
    pub(crate) fn weakness(
        &self,
        level: Level,
        allow: &BTreeSet<String>,
        deny_warnings: bool,
    ) -> Option<String> {
        if Level::named(&self.level).is_none_or(|locked| locked < level) {
            return Some(format!(
                "it records the level `{}`, and this build asks for `{level}`",
                self.level
            ));
        }
        if let Some(rule) = self.allow.difference(allow).next() {
            return Some(format!("it allows `{rule}`, and this build does not"));
        }
        (deny_warnings && self.warnings > 0)
            .then(|| "it passed with warnings, and this build denies them".into())
    }
}

fn differs_in_line_ends(source: &Source, sum: &str) -> bool {
    let unix = source.text().replace("\r\n", "\n");
    [unix.replace('\n', "\r\n"), unix].iter().any(|text| hex(&sha256(text.as_bytes())) == sum)
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Paths hold no control characters, so these are the only escapes that TOML needs.
        let quote =
            |text: &String| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let list = |items: &BTreeSet<String>| ukembed_catalog::join(items.iter().map(quote));
        writeln!(
            f,
            "# Written by `ukembed lock`. While it matches this folder, builds need no IREE."
        )?;
        writeln!(f, "version = {VERSION}")?;
        writeln!(f, "ukembed = {}", quote(&self.ukembed))?;
        writeln!(f, "iree = {}", quote(&self.iree))?;
        writeln!(f, "level = {}", quote(&self.level))?;
        writeln!(f, "allow = [{}]", list(&self.allow))?;
        writeln!(f, "warnings = {}", self.warnings)?;
        writeln!(f, "unchecked = [{}]", list(&self.unchecked))?;
        writeln!(f, "\n[files]")?;
        self.files
            .iter()
            .try_for_each(|(path, sum)| writeln!(f, "{} = {}", quote(path), quote(sum)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every later release must go on reading this.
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

    fn parse(text: &str) -> Result<Lock> {
        Lock::parse(&Source::new(LOCK.into(), LOCK.into(), text.into()))
    }

    #[test]
    fn format_1_reads_back_whole_however_it_was_saved() {
        let windows = format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"));
        for text in [FORMAT_1, FORMAT_1.trim_end(), &windows] {
            assert_eq!(parse(text).unwrap().to_string(), FORMAT_1);
        }
    }

    #[test]
    fn a_later_format_is_refused_by_name() {
        let error = parse(&FORMAT_1.replace("version = 1", "version = 2")).unwrap_err();
        assert!(error.to_string().contains("newer ukembed"));
    }

    #[test]
    fn a_lock_must_be_as_strict_as_the_build() {
        let lock = parse(FORMAT_1).unwrap();
        let allowed = BTreeSet::from(["unchecked".to_owned()]);
        assert_eq!(lock.weakness(Level::Lit, &allowed, false), None);
        assert!(
            lock.weakness(Level::Lit, &BTreeSet::new(), false).unwrap().contains("`unchecked`")
        );
        assert!(lock.weakness(Level::Lit, &allowed, true).unwrap().contains("warnings"));
    }
}
