//! A pattern that names a file which its device does not get.

use super::*;
use std::collections::HashMap;
use ukembed_catalog::File;

pub(super) const ID: &str = "missing-file";

pub(super) fn check(site: &Site<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let Some(named) = site.pattern.kernel_file() else { return Vec::new() };
    let (catalog, name) = (program.selection.catalog, named.name.as_str());
    let without = site.views_without_kernel_file();
    if !without.is_empty() {
        let is_meant = |file: &&File| file.names().contains(&name);
        let fault = match catalog.files.iter().find(is_meant) {
            Some(file) => site
                .error(
                    ID,
                    named.at,
                    format!("this pattern reaches {}, and `{name}` does not", join(&without)),
                )
                .help(format!(
                    "`ukembed resolve --explain` says why a device does not get {}",
                    file.path()
                )),
            None => site
                .error(ID, named.at, format!("the catalog has no file `{name}`"))
                .help("add it, or correct the name")
                .suggest(name, catalog.files.iter().map(|file| file.source.name())),
        };
        return vec![fault.targets(targets(&without))];
    }
    // One switch can take the kernel away and leave the pattern.
    let sole_component = |files: &[usize]| {
        let component = catalog.component_of(&catalog.files[*files.first()?])?;
        let is_in = |id: &usize| catalog.component_of(&catalog.files[*id]) == Some(component);
        (files.iter().all(is_in) && !is_in(&site.id)).then_some(component)
    };
    let warning =
        site.kernel_files.iter().find_map(|(_, files)| sole_component(files)).map(|component| {
            site.finding(
                Warning,
                ID,
                named.at,
                format!("switching off `{component}` leaves this pattern without `{name}`"),
            )
            .help("put the pattern in that component too")
        });
    warning.into_iter().collect()
}

/// Leaves one error for each file that a file of patterns misses. Those that are allowed stay apart.
pub(in crate::check) fn merge(
    findings: Vec<Diagnostic>,
    is_fault: impl Fn(&Diagnostic) -> bool,
) -> Vec<Diagnostic> {
    let (mut merged, mut firsts) = (Vec::<Diagnostic>::new(), HashMap::new());
    for finding in findings {
        if let Some(place) =
            finding.place.clone().filter(|_| finding.rule == ID && is_fault(&finding))
        {
            let key = (place.source.path.clone(), finding.message.clone());
            let first = *firsts.entry(key).or_insert(merged.len());
            if let Some(first) = merged.get_mut(first) {
                let name = finding.subject.map_or("this pattern".into(), |name| format!("@{name}"));
                first.related.push((place, format!("{name} names it too")));
                continue;
            }
        }
        merged.push(finding);
    }
    merged
}
