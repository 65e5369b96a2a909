//! Two different functions with one name. IREE imports kernels by name alone, so the first one wins.

use super::*;
use std::collections::{BTreeMap, HashSet};

pub(super) const ID: &str = "duplicate-function";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let catalog = program.selection.catalog;
    let selected = program.sites.iter().flat_map(|site| &site.kernels);
    let used: HashSet<_> = selected
        .flat_map(|kernel| kernel.views.iter().map(|view| (kernel.key(), &view.target)))
        .collect();
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    program
        .functions()
        .for_each(|kernel| by_name.entry(&kernel.function.name).or_default().push(kernel));

    let clash = |first: &Kernel<'_>, second: &Kernel<'_>, users: usize| {
        let views = second.views.iter().filter(|view| {
            first.function.fingerprint != second.function.fingerprint
                && [first, second]
                    .iter()
                    .filter(|kernel| used.contains(&(kernel.key(), &view.target)))
                    .count()
                    == users
                && view.gets_both(catalog, first.id, second.id)
        });
        let views: Vec<_> = views.copied().collect();
        (!views.is_empty()).then(|| {
            let message = format!(
                "{} and {} each have a different `{}`",
                first.source.path,
                second.source.path,
                first.name()
            );
            // Until a pattern selects the other one too, nothing collides.
            let finding = second.finding(
                if users == 2 { Error } else { Warning },
                ID,
                second.function.at,
                message,
            );
            first
                .against(finding, first.function.at, "the other one")
                .targets(targets(&views))
                .help("rename one of them")
        })
    };
    let mut findings = Vec::new();
    for kernels in by_name.values() {
        for (i, second) in kernels.iter().enumerate() {
            findings.extend([2, 1].iter().find_map(|users| {
                kernels[..i].iter().find_map(|first| clash(first, second, *users))
            }));
        }
    }
    findings
}
