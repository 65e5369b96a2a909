//! A native that the compiler does not register. It parses, and PDL then runs another in its place.

use super::*;
use ukembed_iree::model::{NATIVES, Native};

pub(super) const ID: &str = "unknown-native";

pub(super) fn check(site: &Site<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let declared = program
        .selection
        .catalog
        .manifest
        .natives
        .iter()
        .map(|native| (native.name.as_str(), native.is_rewrite));
    let known = declared.chain(NATIVES.iter().map(|native| (native.0, native.1)));
    let kind = |is_rewrite| if is_rewrite { "rewrite" } else { "constraint" };
    let fault = |native: &Native| {
        let (name, is_rewrite) = (native.name.as_str(), native.is_rewrite);
        let fault =
            site.error(ID, native.at, format!("there is no native {} `{name}`", kind(is_rewrite)));
        if known.clone().any(|other| other == (name, !is_rewrite)) {
            return fault.help(format!("`{name}` is a {}", kind(!is_rewrite)));
        }
        let peers = known.clone().filter(|other| other.1 == is_rewrite).map(|other| other.0);
        fault
            .help(format!(
                "if your backend registers it, declare `[native.{name}]` in ukembed.toml"
            ))
            .suggest(name, peers)
    };
    let is_unknown =
        |native: &&Native| !known.clone().any(|other| other == (&*native.name, native.is_rewrite));
    site.pattern.natives.iter().filter(is_unknown).map(fault).collect()
}
