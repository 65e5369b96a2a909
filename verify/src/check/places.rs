//! Finding patterns and functions in a source whose `loc(...)` hides their lines from `iree-opt`.

use std::collections::HashMap;
use ukembed_iree::STDIN;
use ukembed_iree::ir::Loc;
use ukembed_iree::model::Module;

const KEYWORDS: [&str; 4] = ["pdl.pattern", "transform.named_sequence", "util.func", "func.func"];

/// Puts each pattern and function at the line that defines it, which is where an `allow` is.
pub(super) fn restore(module: &mut Module, text: &str) {
    if !text.contains("loc(") {
        return;
    }
    let mut defined = definitions(text);
    // What `iree-opt` once printed has places that look like this file's own.
    let is_relocated = text.contains(&format!("loc(\"{STDIN}\""));
    let mut restore = |name: &str, at: &mut Loc| {
        let Some(places) = defined.get_mut(name).filter(|places| !places.is_empty()) else {
            return;
        };
        // A matcher may serve several patterns, and several patterns may have no name.
        let place = if places.len() > 1 { places.remove(0) } else { places[0] };
        if is_relocated || at.line == 0 {
            *at = place;
        }
    };
    for pattern in &mut module.patterns {
        restore(pattern.name.as_deref().unwrap_or_default(), &mut pattern.at);
        pattern.is_relocated = is_relocated;
    }
    for function in &mut module.functions {
        restore(&function.name, &mut function.at);
        function.is_relocated = is_relocated;
    }
}

/// Where each name is defined, in order. A pattern with no name is under the empty one.
fn definitions(text: &str) -> HashMap<&str, Vec<Loc>> {
    let (mut found, mut open) = (HashMap::<_, Vec<_>>::new(), None);
    for (i, line) in text.lines().enumerate() {
        let code = line.split("//").next().unwrap_or_default();
        let words = code.split(|c: char| !c.is_alphanumeric() && !"_.$-@\"".contains(c));
        let mut previous = "";
        for word in words.filter(|word| !word.is_empty()) {
            let bare = word.trim_matches(['@', '"']);
            if KEYWORDS.contains(&bare) && !word.starts_with('@') {
                let column = code.find(word).unwrap_or(0) + 1;
                open = Some((Loc { line: i + 1, column }, word.starts_with('"')));
            } else if let Some((at, is_generic)) = open {
                let name = match word {
                    _ if is_generic => (previous == "sym_name").then_some(bare),
                    "benefit" => Some(""),
                    _ => word.starts_with('@').then_some(bare),
                };
                if let Some(name) = name {
                    found.entry(name).or_default().push(at);
                    open = None;
                }
            }
            previous = word;
        }
        // In generic form the name is on the op's first line.
        if let Some((at, _)) = open.take_if(|(_, is_generic)| *is_generic) {
            let is_pattern = code.contains("\"pdl.pattern\"(");
            found.entry("").or_default().extend(is_pattern.then_some(at));
        }
    }
    found
}
