//! Which rules can be accepted, and accepting them.

use crate::Options;
use std::collections::BTreeSet;
use ukembed_catalog::{Diagnostic, Error, Manifest, Result, join};

/// Rules that guard what gets embedded at all, and that nothing waives.
const FIXED: [&str; 7] =
    ["parse", "lit", "manifest", "duplicate-role", "no-default", "flatten", "unknown-allow"];

fn allowable() -> impl Iterator<Item = &'static str> + Clone {
    ["target-name", "empty-component", "unserved-target", "unchecked"].into_iter()
}

/// What is wrong with allowing `rule`, if anything.
pub(crate) fn fault(rule: &str) -> Option<Diagnostic> {
    let message = match rule {
        _ if allowable().any(|known| known == rule) => return None,
        _ if FIXED.contains(&rule) => format!("the rule `{rule}` cannot be allowed"),
        _ => format!("there is no rule `{rule}`"),
    };
    let fault = Diagnostic::error("unknown-allow", message);
    Some(
        fault
            .help(format!("these can be allowed: {}", join(allowable())))
            .suggest(rule, allowable()),
    )
}

/// The rules that the call and the manifest accept everywhere.
pub(crate) fn everywhere(options: &Options, manifest: &Manifest) -> Result<BTreeSet<String>> {
    if let Some(fault) = options.allow.iter().find_map(|rule| fault(rule)) {
        return Err(Error::Setup(format!("{}\n{}", fault.message, fault.help.unwrap_or_default())));
    }
    let faults =
        manifest.allow.iter().filter_map(|(rule, place)| Some(fault(rule)?.at(place.clone())));
    Error::unless_empty(faults.collect())?;
    Ok(options.allow.iter().chain(manifest.allow.iter().map(|(rule, _)| rule)).cloned().collect())
}
