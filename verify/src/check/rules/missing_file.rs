//! A pattern that names a file which its device does not get.

use crate::check::context::Context;
use crate::check::findings::{About, RuleFinding};
use crate::linked::{Linked, PlacedPattern, targets};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use ukembed_catalog::{Catalog, FileId, Policy, View};
use ukembed_diagnostics::{Diagnostic, Rule, Severity, join};
use ukembed_model::Named;

pub(super) fn check(placed: &PlacedPattern<'_>, context: &Context<'_>) -> Vec<Diagnostic> {
    let Some(named) = placed.pattern.kernel_file() else { return Vec::new() };
    let catalog = context.linked.selection.catalog;
    let without = placed.views_without_kernel_file();
    if without.is_empty() {
        Vec::from_iter(switched_off(placed, &named, catalog))
    } else {
        vec![absent(placed, &named, &without, catalog).targets(targets(&without))]
    }
}

fn absent(
    placed: &PlacedPattern<'_>,
    Named { name, at }: &Named,
    views: &[&View],
    catalog: &Catalog,
) -> Diagnostic {
    let error = |message: String| placed.error(Rule::MissingFile, *at, message);
    let Some(file) = catalog.files.iter().find(|file| file.names().contains(&name.as_str())) else {
        let known = catalog.files.iter().map(|file| file.source.name());
        let fault = error(format!("the catalog has no file `{name}`"));
        return fault.help("add it, or correct the name").suggest(name, known);
    };
    let help =
        format!("`ukembed resolve --explain` says why a device does not get {}", file.path());
    error(format!("this pattern reaches {}, and `{name}` does not", join(views))).help(help)
}

/// One switch can take the kernel away and leave the pattern.
fn switched_off(
    placed: &PlacedPattern<'_>,
    Named { name, at }: &Named,
    catalog: &Catalog,
) -> Option<Diagnostic> {
    let component_of = |file: &FileId| catalog.component_of(&catalog.files[*file]);
    let only_component = |files: &[FileId]| {
        let component = component_of(files.first()?)?;
        files.iter().all(|file| component_of(file) == Some(component)).then_some(component)
    };
    let mut components = placed.kernel_files.iter().filter_map(|(_, files)| only_component(files));
    let component = components.find(|component| component_of(&placed.file) != Some(component))?;
    let message = format!("switching off `{component}` leaves this pattern without `{name}`");
    let fault = placed.finding(Severity::Warning, Rule::MissingFile, *at, message);
    Some(fault.help("put the pattern in that component too"))
}

/// Leaves one error for each file that a file of patterns misses. Those that are allowed stay apart.
pub(crate) fn merge(
    findings: Vec<RuleFinding>,
    linked: &Linked<'_>,
    policy: &Policy,
) -> Vec<Diagnostic> {
    let mut merged = Vec::<Diagnostic>::new();
    let mut firsts = HashMap::new();
    for RuleFinding { about, diagnostic } in findings {
        if let [About::Pattern(id)] = about[..]
            && diagnostic.rule == Rule::MissingFile
            && policy.is_fault(&diagnostic)
            && let Some(named) = linked.patterns[id].pattern.kernel_file()
        {
            let placed = &linked.patterns[id];
            match firsts.entry((placed.file, named.name)) {
                Entry::Vacant(first) => drop(first.insert(merged.len())),
                Entry::Occupied(first) => {
                    let label = format!("{} names it too", placed.label());
                    merged[*first.get()].related.push((placed.place(named.at), label));
                    continue;
                }
            }
        }
        merged.push(diagnostic);
    }
    merged
}
