//! The name of an op that does not exist. It is only a string, so the pattern parses and never matches.

use super::*;
use ukembed_iree::model::{INNER_TILED, Named};

pub(super) const ID: &str = "unknown-op";

/// For suggestions only. Whether an op exists is asked of `iree-opt`.
const COMMON: [&str; 7] = [
    "arith.constant",
    "linalg.batch_matmul",
    "linalg.contract",
    "linalg.fill",
    "linalg.generic",
    "linalg.matmul",
    INNER_TILED,
];

pub(super) fn check(site: &Site<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let (ops, release) = (&program.oracle.ops, &program.oracle.release);
    let finding = |Named { name, at }: &Named| match ops.get(name) {
        Some(true) => None,
        Some(false) => {
            let known = ops
                .iter()
                .filter(|(_, exists)| **exists)
                .map(|(name, _)| name.as_str())
                .chain(COMMON);
            let fault = site.error(ID, *at, format!("IREE {release} has no op `{name}`"));
            Some(
                fault
                    .help("an op's name is `dialect.op`")
                    .suggest(name, known.filter(|other| other != name)),
            )
        }
        None => Some(
            site.unchecked(*at, format!("iree-opt could not tell whether there is an op `{name}`")),
        ),
    };
    site.pattern.op_names.iter().filter_map(finding).collect()
}
