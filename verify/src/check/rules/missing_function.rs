//! The name of a function that is not where it is said to be.

use super::*;
use std::collections::BTreeSet;
use ukembed_catalog::Place;
use ukembed_iree::model::{Module, Named};

pub(super) const ID: &str = "missing-function";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults: Vec<_> = program.sites.iter().flat_map(|site| kernels(site, program)).collect();
    for site in program.sites.iter().filter(|site| site.pattern.benefit.is_none()) {
        let symbols = &program.modules[&site.id].symbols;
        faults.extend(unserialized(site, &program.modules[&site.id]));
        let strategy =
            site.config.as_ref().and_then(|config| Some((config.strategy.as_ref()?, config.at)));
        if let Some((name, at)) = strategy.filter(|(name, _)| !symbols.contains(name)) {
            let fault = site.error(
                ID,
                at,
                format!("{} has no lowering strategy `{name}`", site.source.path),
            );
            faults.push(fault.help("define it as a named sequence").suggest(name, symbols));
        }
    }
    for (id, module) in program.modules {
        let source = program.source(*id);
        faults.extend(
            module.imports.iter().filter(|import| !module.symbols.contains(&import.name)).map(
                |import| {
                    Diagnostic::error(
                        ID,
                        format!("{} has no symbol `{}`", source.path, import.name),
                    )
                    .at(Place::new(source, import.at.line, import.at.column))
                    .help("define it in this file")
                    .suggest(&import.name, &module.symbols)
                },
            ),
        );
    }
    faults
}

/// What a strategy needs and its action leaves behind. By the time it runs, the spec is gone.
fn unserialized(site: &Site<'_>, module: &Module) -> Vec<Diagnostic> {
    let (Some(strategy), Some(serialized)) = (&site.pattern.strategy, &site.pattern.serialized)
    else {
        return Vec::new();
    };
    let (mut open, mut seen) = (Vec::from_iter(strategy.needs.iter().rev()), BTreeSet::new());
    let mut faults = Vec::new();
    while let Some(Named { name, at }) = open.pop() {
        if !module.symbols.contains(name) || !seen.insert(name) {
            continue;
        }
        open.extend(module.function(name).iter().flat_map(|function| &function.callees));
        if !serialized.symbols.contains(name) {
            faults.push(
                site.error(ID, serialized.at, format!("this module lacks `{name}`"))
                    .related(site.place(*at), "the lowering strategy needs it here")
                    .help(format!("add `transform.util.import_symbol @{name}`")),
            );
        }
    }
    faults
}

fn kernels(site: &Site<'_>, program: &Program<'_>) -> Vec<Diagnostic> {
    let Some(descriptor) =
        site.pattern.descriptor().filter(|descriptor| descriptor.kind != "bitcode")
    else {
        return Vec::new();
    };
    let name = descriptor.function.as_str();
    let home = || program.functions().find(|kernel| kernel.name() == name);
    if site.pattern.kernel_file().is_none() {
        let without = site.views_without_kernel_file();
        // A file that did not parse may hold it.
        if without.is_empty() || program.modules.len() < program.selection.files.len() {
            return Vec::new();
        }
        let fault = site.error(
            ID,
            descriptor.at,
            format!("no file for {} has a function `{name}`", join(&without)),
        );
        let known = program.functions().map(|kernel| kernel.function.name.as_str());
        return vec![
            fault
                .targets(targets(&without))
                .help("add it, or correct the name")
                .suggest(name, known.filter(|other| *other != name)),
        ];
    }
    let files: BTreeSet<_> = site.kernel_files.iter().flat_map(|(_, files)| files).collect();
    let fault = |id: &usize| {
        let module = program.modules.get(id).filter(|module| module.function(name).is_none())?;
        let fault = site.error(
            ID,
            descriptor.at,
            format!("{} has no function `{name}`", program.source(*id).path),
        );
        let known = module.functions.iter().map(|function| &function.name);
        Some(match home() {
            Some(other) => fault
                .related(other.place(other.function.at), "it is here")
                .help(format!("name {} instead", other.source.name())),
            None if module.functions.is_empty() => {
                fault.help("that file defines no function at all")
            }
            None => fault.help(format!("it has {}", join(known.clone()))).suggest(name, known),
        })
    };
    files.into_iter().filter_map(fault).collect()
}
