//! Renewing a lock: its text, and the allowances that it keeps from the old one.

use crate::lock::format::{LOCK, Lock, PROGRAMS, VERSION, list, names, quote};
use crate::{Catalog, SortedSet, toml};
use std::fmt;
use ukembed_diagnostics::{Result, Rule, Source};

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "# Written by `ukembed lock`. While it matches this folder, builds need no IREE."
        )?;
        writeln!(f, "# After a merge, run `ukembed lock` again. It keeps `allow`.")?;
        writeln!(f, "version = {VERSION}")?;
        writeln!(f, "ukembed = {}", quote(&self.ukembed))?;
        writeln!(f, "seal = {}", quote(&self.seal()))?;
        writeln!(f, "iree = {}", quote(&self.iree))?;
        writeln!(f, "level = {}", quote(&self.level))?;
        writeln!(f, "allow = {}", list(&self.allow))?;
        writeln!(f, "warnings = {}", self.warnings)?;
        writeln!(f, "unchecked = {}", list(&self.unchecked))?;
        writeln!(f, "processors = {}", list(&self.processors))?;
        writeln!(f, "untargeted = {}", list(&self.untargeted))?;
        if self.has_compiled_programs {
            f.write_str(PROGRAMS)?;
        }
        for (name, table) in self.tables() {
            writeln!(f, "\n[{name}]")?;
            for (path, value) in table {
                writeln!(f, "{} = {}", quote(path), quote(value))?;
            }
        }
        Ok(())
    }
}

/// The rules that a lock allows, besides the manifest's. `None` when the catalog has no lock, or
/// one from which not even these can be read.
pub fn allowances(catalog: &Catalog) -> Result<Option<Vec<String>>> {
    let path = catalog.root.join(LOCK);
    if !path.is_file() {
        return Ok(None);
    }
    let rules = parse(&Source::read(LOCK.into(), path)?.text());
    let is_own = |rule: &String| catalog.manifest.allow.iter().all(|(id, _)| id != rule);
    Ok(rules.map(|rules| rules.into_iter().filter(is_own).collect()))
}

/// A lock is often renewed because a merge left a conflict in it. Then what both sides allow counts.
fn parse(text: &str) -> Option<Vec<String>> {
    let (ours, theirs) = sides(text);
    let theirs = parse_side(theirs)?;
    Some(parse_side(ours)?.iter().filter(|rule| theirs.contains(rule)).cloned().collect())
}

fn parse_side(text: String) -> Option<SortedSet<String>> {
    let source = Source::new(LOCK.into(), LOCK.into(), text.into());
    toml::read(&source, Rule::Lock, |top| names(top.get("allow")?)).ok()
}

/// The two texts that Git's conflict markers set against each other, up to the first table.
fn sides(text: &str) -> (String, String) {
    let [mut ours, mut theirs] = [String::new(), String::new()];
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
    assert_eq!(parse(text), Some(["b".into()].into()));
    assert_eq!(parse("garbage"), None);
}

#[test]
fn format_3_reads_back_whole_however_it_was_saved() {
    use crate::lock::format::tests::{FORMAT_3, parse, saved_forms};
    for text in saved_forms(FORMAT_3) {
        assert_eq!(parse(&text).unwrap().to_string(), FORMAT_3);
    }
}
