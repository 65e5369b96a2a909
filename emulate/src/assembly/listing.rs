//! One kernel's instructions, labels, bounds and source lines.

use std::collections::HashMap;

use super::{Bounds, first_word, without_comment};
use crate::{Place, SourceLine, Unmodelled};

/// These put bytes among the instructions, so a run must not pass over them.
const DATA_DIRECTIVES: [&str; 6] = [".byte", ".short", ".long", ".quad", ".fill", ".inst"];

#[derive(Clone, Copy)]
struct Position {
    file: u32,
    line: u32,
    column: u32,
}

#[derive(Default)]
pub(crate) struct Listing {
    pub instructions: Vec<String>,
    pub labels: HashMap<String, usize>,
    /// For each instruction.
    pub bounds: Vec<Bounds>,
    pub has_unknown_bounds: bool,
    positions: Vec<Option<Position>>,
    files: HashMap<u32, String>,
}

impl Listing {
    pub(crate) fn read(assembly: &str, name: &str) -> Result<Self, Unmodelled> {
        let mut lines = assembly.lines();
        if !lines.any(|line| label(without_comment(line)) == Some(name)) {
            return Err(Unmodelled(format!("assembly with no kernel `{name}`")));
        }
        let files = assembly.lines().filter_map(file).collect();
        let has_unknown_bounds = assembly.lines().any(|line| Bounds::in_line(line).is_none());
        let mut listing = Self { files, has_unknown_bounds, ..Self::default() };
        let mut position = None;
        for whole in lines.filter(|line| !without_comment(line).is_empty()) {
            let line = without_comment(whole);
            let (word, rest) = first_word(line);
            if word.starts_with(".Lfunc_end") || [".section", ".amdhsa_kernel"].contains(&word) {
                break;
            } else if let Some(label) = label(line) {
                listing.labels.insert(label.to_owned(), listing.instructions.len());
            } else if word == ".loc" {
                position = Position::read(rest);
            } else if !word.starts_with('.') || DATA_DIRECTIVES.contains(&word) {
                listing.instructions.push(with_whole_registers(line));
                listing.bounds.push(Bounds::in_line(whole).unwrap_or_default());
                listing.positions.push(position);
            }
        }
        Ok(listing)
    }

    pub(crate) fn source_line(&self, place: Place) -> Option<SourceLine<'_>> {
        let Position { file, line, column } = (*self.positions.get(place.0)?)?;
        Some(SourceLine { file: self.files.get(&file)?, line, column })
    }
}

impl Position {
    fn read(text: &str) -> Option<Self> {
        let mut numbers = text.split_whitespace().map_while(|word| word.parse().ok());
        let (file, line) = (numbers.next()?, numbers.next()?);
        (line != 0).then(|| Self { file, line, column: numbers.next().unwrap_or(0) })
    }
}

/// On CDNA 5 an instruction has the low eight bits of a register's number, and `s_set_vgpr_msb` sets the rest.
/// LLVM prints the whole number after it, as in `v1 /*v257*/`, and that takes its place here.
fn with_whole_registers(line: &str) -> String {
    let mut parts = line.split(" /*");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        whole.truncate(whole.rfind('v').unwrap_or(whole.len()));
        whole += &part.replacen("*/", "", 1);
    }
    whole
}

fn label(line: &str) -> Option<&str> {
    Some(line.strip_suffix(':')?.trim_matches('"'))
}

/// `.file 1 "name"`, or `.file 1 "directory" "name"`.
fn file(line: &str) -> Option<(u32, String)> {
    let (number, rest) = first_word(line.trim().strip_prefix(".file")?.trim());
    let (first, rest) = quoted(rest)?;
    let path = match quoted(rest.trim()) {
        Some((name, _)) if first.is_empty() || name.starts_with('/') => name,
        Some((name, _)) => format!("{}/{name}", first.trim_end_matches('/')),
        None => first,
    };
    Some((number.parse().ok()?, path))
}

/// The string that `text` starts with, and what follows it. LLVM escapes all but ASCII, in octal.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut rest = text.strip_prefix('"')?;
    let mut bytes = Vec::new();
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\'])?);
        bytes.extend(plain.bytes());
        rest = &special[1..];
        if special.starts_with('"') {
            return Some((String::from_utf8_lossy(&bytes).into_owned(), rest));
        }
        let octal = rest.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.push(octal.or(rest.bytes().next())?);
        rest = rest.get(if octal.is_some() { 3 } else { 1 }..)?;
    }
}
