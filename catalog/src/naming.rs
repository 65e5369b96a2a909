//! What a file's path says: its targets and its role.

use crate::{Diagnostic, Place, Source, Target, Targets, join, nearest};
use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) struct Naming {
    pub targets: Vec<Target>,
    pub role: String,
}

const RULE: &str = "target-name";

/// Reads the path of `source`, adding what is wrong with it to `findings`.
pub(crate) fn read(
    source: &Arc<Source>,
    known: &Targets,
    findings: &mut Vec<Diagnostic>,
) -> Naming {
    let mut report = |finding: Diagnostic| findings.push(finding.at(Place::file(source)));
    let mut targets = BTreeSet::new();
    let mut plain_words = Vec::new();
    for part in source.path.strip_suffix(".mlir").unwrap_or(&source.path).split('/') {
        let mut named = BTreeSet::new();
        plain_words.clear();
        for word in part.split('_') {
            if let Some(target) = known.exact(word) {
                named.insert(target);
            } else {
                plain_words.push(word);
                misnamed(word, known).map(&mut report);
            }
        }
        if !targets.is_empty() && !named.is_subset(&targets) {
            let (name, folder) = (join(&named), join(&targets));
            let message = format!("`{part}` names {name}, inside a folder for {folder}");
            report(
                Diagnostic::error(RULE, message).help("rename it, or move it to another folder"),
            );
        }
        if !named.is_empty() {
            targets = named;
        }
    }
    Naming { targets: targets.into_iter().collect(), role: plain_words.join("_") + ".mlir" }
}

/// The finding for a word that is no target and may have been meant as one.
fn misnamed(word: &str, known: &Targets) -> Option<Diagnostic> {
    let lower = word.to_ascii_lowercase();
    let digit_follows = |at: &usize| lower[at + 3..].starts_with(|c: char| c.is_ascii_digit());
    let at = lower.match_indices("gfx").map(|(at, _)| at).find(digit_follows)?;
    Some(if at == 0 {
        let near = nearest(&lower, known.all())?;
        Diagnostic::error(RULE, format!("`{word}` looks like a target, and is none")).help(format!(
            "the nearest known one is `{near}`; to add one, declare `[target.{lower}]` in ukembed.toml"
        ))
    } else {
        Diagnostic::warning(RULE, format!("`{word}` does not count as naming a target"))
            .help("set the target apart with `_`, as in `matmul_gfx942.mlir`")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(path: &str) -> (String, String, String) {
        let mut findings = Vec::new();
        let source = Source::new(path.into(), path.into(), Vec::new());
        let naming = read(&source, &Targets::default(), &mut findings);
        (naming.role, join(naming.targets), join(findings.iter().map(|d| d.severity.name())))
    }

    #[test]
    fn paths_give_roles_and_targets() {
        for (path, role, targets, findings) in [
            ("gfx942/matmul.mlir", "matmul.mlir", "gfx942", ""),
            ("p_gfx942_gfx950.mlir", "p.mlir", "gfx942, gfx950", ""),
            ("p_gfx9-4-generic_f16.mlir", "p_f16.mlir", "gfx9-4-generic", ""),
            ("a/GFX90A/b/p_gfx90a.mlir", "p.mlir", "gfx90a", ""),
            ("gfx_utils_mi300x.mlir", "gfx_utils_mi300x.mlir", "", ""),
            ("p_gfx924.mlir", "p_gfx924.mlir", "", "error"),
            ("gfx11/p.mlir", "p.mlir", "", "error"),
            ("gfx942/p_gfx950.mlir", "p.mlir", "gfx950", "error"),
            ("p-gfx942.mlir", "p-gfx942.mlir", "", "warning"),
        ] {
            assert_eq!(name(path), (role.into(), targets.into(), findings.into()), "{path}");
        }
    }
}
