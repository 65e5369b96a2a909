//! What each item of a target list can select, for Bazel to know before the binary has run.

use crate::shell::Result;
use std::collections::BTreeSet;
use ukembed_catalog::{PRODUCTS, TargetList, Targets};
use ukembed_diagnostics::{Error, Target};

pub fn table() -> Result<String> {
    let known = Targets::default();
    let mut items =
        BTreeSet::from_iter(TargetList::families().iter().map(|name| name.to_lowercase()));
    items.extend(known.all().iter().map(Target::to_string));
    items.extend(PRODUCTS.iter().flat_map(|(_, products)| *products).map(|name| name.to_string()));
    let mut rows = String::new();
    for item in items {
        let no_gpu = || Err(Error::Setup("no GPU is looked for".into()));
        let TargetList::Only(targets) = TargetList::parse(&item, &known, "the table", &no_gpu)?
        else {
            return Err(format!("`{item}` names no target").into());
        };
        let reached: BTreeSet<_> = targets.iter().flat_map(|target| known.chain(target)).collect();
        rows +=
            &format!("    {item:?}: {:?},\n", Vec::from_iter(reached.iter().map(Target::as_str)));
    }
    Ok(format!(
        r#""""The built-in targets. `cargo xtask bazel` writes this file, and left_out.bzl reads it."""

# For each item of a target list, the targets whose files it can select.
REACH = {{
{rows}}}
"#
    ))
}
