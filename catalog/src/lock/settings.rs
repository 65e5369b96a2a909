//! What a lock was made with, which renewing it keeps.

use super::format::{LOCK, names};
use crate::{Catalog, Level, Result, Source, toml};
use std::collections::BTreeSet;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub level: Level,
    /// The rules that were allowed besides the manifest's.
    pub allow: BTreeSet<String>,
}

impl Settings {
    /// `None` when the catalog has no lock, or one from which not even these can be read.
    pub fn read(catalog: &Catalog) -> Result<Option<Self>> {
        let path = catalog.root.join(LOCK);
        if !path.is_file() {
            return Ok(None);
        }
        let mut settings = Self::parse(&Source::read(LOCK.into(), path)?.text());
        if let Some(settings) = &mut settings {
            for (rule, _) in &catalog.manifest.allow {
                settings.allow.remove(rule);
            }
        }
        Ok(settings)
    }

    /// A lock is often renewed because a merge left a conflict in it. Then the stricter side counts.
    fn parse(text: &str) -> Option<Self> {
        let (ours, theirs) = sides(text);
        let (ours, theirs) = (Self::parse_side(ours)?, Self::parse_side(theirs)?);
        Some(Self { level: ours.level.max(theirs.level), allow: &ours.allow & &theirs.allow })
    }

    fn parse_side(text: String) -> Option<Self> {
        let source = Source::new(LOCK.into(), LOCK.into(), text.into());
        let (level, allow) = toml::read(&source, "lock", |top| {
            Ok((Level::named(top.get("level")?.string()?), names(top.get("allow")?)?))
        })
        .ok()?;
        Some(Self { level: level?, allow })
    }
}

/// The two texts that Git's conflict markers set against each other, up to the first table.
fn sides(text: &str) -> (String, String) {
    let (mut ours, mut theirs) = (String::new(), String::new());
    let (mut is_ours, mut is_theirs) = (true, true);
    for line in text.split_inclusive('\n').take_while(|line| !line.starts_with('[')) {
        match line.get(..7) {
            Some("<<<<<<<") => (is_ours, is_theirs) = (true, false),
            Some("|||||||") => (is_ours, is_theirs) = (false, false),
            Some("=======") => (is_ours, is_theirs) = (false, true),
            Some(">>>>>>>") => (is_ours, is_theirs) = (true, true),
            _ => {
                if is_ours {
                    ours += line;
                }
                if is_theirs {
                    theirs += line;
                }
            }
        }
    }
    (ours, theirs)
}

#[test]
fn the_stricter_side_of_a_conflict_counts() {
    let text = "version = 2\n<<<<<<< HEAD\nlevel = 'lower'\nallow = ['a', 'b']\n\
                ||||||| base\nlevel = 'lit'\nallow = []\n\
                =======\nlevel = 'run'\nallow = ['b', 'c']\n>>>>>>> other\n[files]\n";
    assert_eq!(
        Settings::parse(text),
        Some(Settings { level: Level::Run, allow: ["b".into()].into() })
    );
    assert_eq!(Settings::parse("level = 'future'\nallow = []"), None);
}
