//! A native called with the wrong number or kinds of arguments. A release build does not check them.

use super::*;
use ukembed_iree::model::Native;

pub(super) const ID: &str = "native-arguments";

pub(super) fn check(site: &Site<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let declared = &program.selection.catalog.manifest.natives;
    let fault = |native: &Native| {
        let name = &native.name;
        let own =
            declared.iter().find(|own| own.name == *name && own.is_rewrite == native.is_rewrite);
        let expected: Vec<&str> = match own {
            Some(own) => own.arguments.as_ref()?.iter().map(String::as_str).collect(),
            None => native.builtin()?.to_vec(),
        };
        let message = if expected.len() != native.arguments.len() {
            format!(
                "`{name}` takes {}, and is given {}",
                plural(expected.len(), "argument"),
                native.arguments.len()
            )
        } else if let Some(i) = native.misfit(&expected) {
            let (kind, constant) = &native.arguments[i];
            format!(
                "argument {} of `{name}` is `{}`, which is no {}",
                i + 1,
                constant.as_ref().unwrap_or(kind),
                expected[i]
            )
        } else {
            (own.is_none() && native.results > 0).then(|| format!("`{name}` has no result"))?
        };
        Some(site.error(ID, native.at, message).help(format!("it takes ({})", join(expected))))
    };
    site.pattern.natives.iter().filter_map(fault).collect()
}
