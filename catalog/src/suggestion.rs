//! What an unknown target's name was probably meant to be.

use ukembed_diagnostics::{edit_distance, nearest};

/// Architectures, which people write for their best-known targets.
const ARCHITECTURES: [(&str, &str); 9] = [
    ("cdna1", "gfx908"),
    ("cdna2", "gfx90a"),
    ("cdna3", "gfx942"),
    ("cdna4", "gfx950"),
    ("cdna5", "gfx1250"),
    ("rdna1", "gfx10-1-generic"),
    ("rdna2", "gfx10-3-generic"),
    ("rdna3", "gfx11-generic"),
    ("rdna4", "gfx12-generic"),
];

const FEATURES: [&str; 2] = ["sramecc", "xnack"];

/// One of `known`, perhaps with features. `None` when a guess could be another chip than was meant.
pub(crate) fn suggestion(name: &str, known: &[String]) -> Option<String> {
    let name = name.to_ascii_lowercase();
    if let Some((_, target)) = ARCHITECTURES.iter().find(|(known, _)| *known == name) {
        return Some(target.to_string());
    }
    with_features_set_apart(&name, known)
        .or_else(|| group_for_series(&name, known).cloned())
        .or_else(|| slip_for(&name, known).cloned())
}

/// `gfx942:xnack-` for `gfx942-xnack-`, as folders and packages have to spell it.
fn with_features_set_apart(name: &str, known: &[String]) -> Option<String> {
    let start = FEATURES.iter().filter_map(|feature| name.find(feature)).min()?;
    let processor = name[..start].trim_end_matches(['-', '_', '+', '.']);
    let mut id = known.iter().find(|known| *known == processor)?.clone();
    for feature in FEATURES {
        if let Some((_, after)) = name.split_once(feature) {
            let word = after.trim_start_matches(['-', '_']);
            let is_on = after.starts_with('+') || after.is_empty() || word.starts_with("on");
            id += &format!(":{feature}{}", if is_on { '+' } else { '-' });
        }
    }
    Some(id)
}

/// `gfx12-generic` for `gfx12`, `gfx9-4-generic` for `gfx94`, and the family for `gfx120x`.
fn group_for_series<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let name = name.strip_suffix("-generic").unwrap_or(name);
    let is_its_generic = |known: &&String| {
        let series = known.strip_suffix("-generic").map(|series| series.replace('-', ""));
        series.is_some_and(|series| series == name.replace('-', ""))
    };
    let is_its_family = |known: &&String| {
        let series = known.strip_suffix("-all").unwrap_or_default().to_ascii_lowercase();
        series.trim_end_matches('x') == name.trim_end_matches('x') && !series.is_empty()
    };
    // Of `gfx10-1-generic` and `gfx10-3-generic`, the later.
    let is_part_of_it = |known: &&String| known.starts_with(&format!("{name}-"));
    let by_name = known.iter().find(is_its_generic).or_else(|| known.iter().find(is_its_family));
    by_name.or_else(|| known.iter().rfind(is_part_of_it))
}

/// The name that is fewest edits away, if that is few.
fn slip_for<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let (mut best, mut least) = (Vec::new(), (name.len() / 2, usize::MAX));
    for other in known {
        if !is_same_series(name, other) {
            continue;
        }
        // Related chips share the start of their names.
        let shared = name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let rank = (edit_distance(name, other), usize::MAX - shared);
        if rank < least {
            best.clear();
            least = rank;
        }
        if rank == least {
            best.push(other);
        }
    }
    nearest(name, best)
}

/// Whether `name` has the number of `other`, but for a slip that makes no other architecture of it.
fn is_same_series(name: &str, other: &str) -> bool {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let (ours, theirs) = (digits(name), digits(other));
    let is_processor = other.starts_with("gfx") && !other.contains('-');
    if !is_processor {
        return ours == theirs;
    }
    let has_as_many = |digit| ours.matches(digit).count() == theirs.matches(digit).count();
    // A processor's last character tells apart the chips of one series.
    name.starts_with(&other[..other.len() - 1]) || ('0'..='9').all(has_as_many)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{TargetList, Targets};
    use ukembed_diagnostics::Target;

    #[test]
    fn a_hint_is_what_was_meant_or_absent() {
        for (name, expected) in [
            ("cdna3", Some("gfx942")),
            ("RDNA2", Some("gfx10-3-generic")),
            ("gfx940", Some("gfx942")),
            ("gfx924:xnack+", Some("gfx942:xnack+")),
            ("gfx942-xnack-", Some("gfx942:xnack-")),
            ("gfx90a_xnack+", Some("gfx90a:xnack+")),
            ("gfx90a-xnack-on", Some("gfx90a:xnack+")),
            ("gfx942-xnack-off", Some("gfx942:xnack-")),
            ("gfx942-xnack--sramecc+", Some("gfx942:sramecc+:xnack-")),
            ("gfx942-xnack-:sramecc+", Some("gfx942:xnack-:sramecc+")),
            ("gfx12", Some("gfx12-generic")),
            ("gfx11", Some("gfx11-generic")),
            ("gfx10", Some("gfx10-3-generic")),
            ("gfx9", Some("gfx9-generic")),
            ("gfx94", Some("gfx9-4-generic")),
            ("gfx9-4", Some("gfx9-4-generic")),
            ("gfx120X", Some("gfx120X-all")),
            ("gfx110", Some("gfx110X-all")),
            ("mi300", Some("mi300a")),
            ("mi-455x", Some("mi455x")),
            ("gfx10-generic", Some("gfx10-3-generic")),
            ("gfx95O", Some("gfx950")),
            ("gfx11-5-generic", None),
            ("gfx14-generic", None),
            ("gfx1400", None),
            ("gfx970", None),
            ("mi450x", None),
            ("rx7600xt", None),
            ("hopper", None),
        ] {
            let error = TargetList::parse(name, &Targets::default(), "", &|| unreachable!());
            let error = error.unwrap_err().to_string();
            let hint =
                error.split_once("known one is `").and_then(|(_, rest)| rest.split('`').next());
            assert_eq!(hint, expected, "{error}");
        }
        assert!(ARCHITECTURES.iter().all(|(_, target)| Target::builtin(target).is_some()));
    }

    #[test]
    fn an_empty_name_is_called_so() {
        let error = Targets::default().parse("", &[]).unwrap_err().to_string();
        assert!(error.contains("name is empty"), "{error}");
    }
}
