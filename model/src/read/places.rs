//! Finding patterns and functions in a source whose `loc(...)` hides their lines from `iree-opt`.

use crate::ir::Loc;
use crate::module::Module;
use std::collections::{HashMap, VecDeque};

const KEYWORDS: [&str; 4] = ["pdl.pattern", "transform.named_sequence", "util.func", "func.func"];

/// Puts each pattern and function at the line that defines it, which is where an `allow` is.
pub(super) fn restore(module: &mut Module, text: &str) {
    if !text.contains("loc(") {
        return;
    }
    let mut defined = definitions(text);
    let mut restore = |name: &str, at: &mut Loc| {
        let Some(places) = defined.get_mut(name) else { return };
        // A matcher may serve several patterns, and several patterns may have no name.
        let place = if places.len() > 1 { places.pop_front() } else { places.front().copied() };
        if !at.is_known() {
            *at = place.unwrap_or_default();
        }
    };
    for pattern in &mut module.patterns {
        restore(pattern.name.as_deref().unwrap_or_default(), &mut pattern.at);
    }
    for function in &mut module.functions {
        restore(&function.name, &mut function.at);
    }
}

/// A keyword whose name has not been seen yet.
#[derive(Clone, Copy)]
struct Opening {
    at: Loc,
    /// Whether it is in quotes, as in MLIR's generic form.
    is_generic: bool,
}

/// Where each name is defined, in order. A pattern with no name is under the empty one.
fn definitions(text: &str) -> HashMap<&str, VecDeque<Loc>> {
    let (mut found, mut open) = (HashMap::<_, VecDeque<_>>::new(), None);
    for (line, number) in text.lines().zip(1..) {
        let code = line.split("//").next().unwrap_or_default();
        let words = code.split(|c: char| !c.is_alphanumeric() && !"_.$-@\"".contains(c));
        let mut previous = "";
        for word in words.filter(|word| !word.is_empty()) {
            if KEYWORDS.contains(&word.trim_matches('"')) {
                let at = Loc { line: number, column: code.find(word).unwrap_or(0) + 1 };
                open = Some(Opening { at, is_generic: word.starts_with('"') });
            } else if let Some(opening) = open
                && let Some(name) = name_in(word, previous, opening)
            {
                found.entry(name).or_default().push_back(opening.at);
                open = None;
            }
            previous = word;
        }
        // In generic form the name is on the op's first line, if it has one.
        if let Some(opening) = open.take_if(|opening| opening.is_generic)
            && code.contains("\"pdl.pattern\"(")
        {
            found.entry("").or_default().push_back(opening.at);
        }
    }
    found
}

/// The name of what `opening` defines, if `word` settles it.
fn name_in<'a>(word: &'a str, previous: &str, opening: Opening) -> Option<&'a str> {
    let is_name = if opening.is_generic { previous == "sym_name" } else { word.starts_with('@') };
    if is_name {
        Some(word.trim_matches(['@', '"']))
    } else if word == "benefit" && !opening.is_generic {
        Some("")
    } else {
        None
    }
}
