//! What a file's path says: its targets and its role.

use crate::suggestion::suggestion;
use crate::{SortedSet, Targets};
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Place, Rule, Source, Target, join, nearest};

pub(crate) struct Naming {
    pub targets: Vec<Target>,
    pub role: String,
}

/// Reads the path of `source`, adding what is wrong with it to `findings`.
pub(crate) fn read(
    source: &Arc<Source>,
    known: &Targets,
    findings: &mut Vec<Diagnostic>,
) -> Naming {
    let mut report = |finding: Diagnostic| findings.push(finding.at(Place::file(source)));
    let mut targets = SortedSet::default();
    let mut plain_words = Vec::new();
    for part in source.path.strip_suffix(".mlir").unwrap_or(&source.path).split('/') {
        let mut named = SortedSet::default();
        plain_words.clear();
        for word in part.split('_') {
            if let Some(target) = known.exact(word) {
                named.insert(target);
            } else {
                plain_words.push(word);
                misnamed(word, known).map(&mut report);
            }
        }
        if !targets.is_empty() && !named.iter().all(|target| targets.contains(target)) {
            let name = join(&*named);
            let folder = join(&*targets);
            let message = format!("`{part}` names {name}, inside a folder for {folder}");
            report(
                Diagnostic::error(Rule::TargetName, message)
                    .help("rename it, or move it to another folder"),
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
        let names: Vec<_> = known.all().iter().map(Target::to_string).collect();
        // A path cannot name features.
        let near = suggestion(&lower, &names).or_else(|| nearest(&lower, &names).cloned())?;
        let near = near.split(':').next().unwrap_or_default();
        Diagnostic::error(Rule::TargetName, format!("`{word}` looks like a target, and is none")).help(format!(
            "the nearest known one is `{near}`; to add one, declare `[target.{lower}]` in ukembed.toml"
        ))
    } else {
        Diagnostic::warning(Rule::TargetName, format!("`{word}` does not count as naming a target"))
            .help("set the target apart with `_`, as in `matmul_gfx942.mlir`")
    })
}

/// The finding for a path that names a product, such as `mi300x`, and not that product's target.
///
/// IREE takes the product to limit the file. Here it does not, so the file would reach other devices.
pub(crate) fn product(
    source: &Arc<Source>,
    targets: &[Target],
    known: &Targets,
) -> Option<Diagnostic> {
    let stem = source.path.strip_suffix(".mlir").unwrap_or(&source.path);
    // Some products have a `-` in their name, and some paths have one between words.
    let mut words = stem.split(['/', '_']).chain(stem.split(['/', '_', '-', '.']));
    let (word, processor) = words.find_map(|word| {
        let processor = known.find(word).filter(|_| known.exact(word).is_none())?;
        let is_meant = known.chain(&processor).iter().any(|target| targets.contains(target));
        (!is_meant).then_some((word, processor))
    })?;
    let reach = if targets.is_empty() { "every device".into() } else { join(targets) };
    let message =
        format!("`{word}` is a product and not a target, so this file is offered to {reach}");
    let help = format!("name its processor, {processor}, in the path");
    Some(Diagnostic::warning(Rule::TargetName, message).at(Place::file(source)).help(help))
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
    fn a_product_in_a_path_needs_its_target_beside_it() {
        for (path, is_reported) in [
            ("p_mi300x.mlir", true),
            ("MI300X/p.mlir", true),
            ("p-rx9070xt.mlir", true),
            ("p_strix-halo.mlir", true),
            ("gfx950/p_mi300x.mlir", true),
            ("gfx942/p_mi300x.mlir", false),
            ("p_gfx9-4-generic_mi355x.mlir", false),
            ("semi300x.mlir", false),
        ] {
            let (source, known) =
                (Source::new(path.into(), path.into(), Vec::new()), Targets::default());
            let targets = read(&source, &known, &mut Vec::new()).targets;
            assert_eq!(product(&source, &targets, &known).is_some(), is_reported, "{path}");
        }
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
