//! From each pattern to its kernel, as IREE finds it: the file by name, then the function in it.

use super::program::{Kernel, Program};
use std::collections::HashMap;
use ukembed_catalog::FileId;

pub(super) fn link(program: &mut Program<'_>) {
    let catalog = program.selection.catalog;
    let (mut by_name, mut by_function) =
        (HashMap::<_, Vec<FileId>>::new(), HashMap::<_, Vec<FileId>>::new());
    for id in &program.selection.files {
        let file = &catalog.files[*id];
        for name in std::collections::BTreeSet::from(file.names()) {
            by_name.entry(name).or_default().push(*id);
        }
        for function in program.modules.get(id).iter().flat_map(|module| &module.functions) {
            by_function.entry(function.name.as_str()).or_default().push(*id);
        }
    }
    for site in &mut program.sites {
        // A lowering strategy finds its kernel in its own file, whatever other files define.
        let called = site.pattern.strategy.as_ref().and_then(|strategy| strategy.kernel.as_ref());
        let selected = site.pattern.kernel().map(|kernel| kernel.function);
        if let Some(called) = called.filter(|called| selected.as_ref() == Some(&called.name)) {
            let function = program.modules[&site.id].function(&called.name);
            let (id, source, views) = (site.id, site.source, site.views.clone());
            site.kernel_files.extend(views.iter().map(|view| (*view, vec![id])));
            site.kernels.extend(function.map(|function| Kernel { id, source, function, views }));
            continue;
        }
        let descriptor =
            site.pattern.descriptor().filter(|descriptor| descriptor.kind != "bitcode");
        let named = match (site.pattern.kernel_file(), &descriptor) {
            (Some(file), _) => by_name.get(file.name.as_str()),
            // A tuning spec names no file, and IREE looks through all that it has.
            (None, Some(descriptor)) if site.pattern.benefit.is_none() => {
                by_function.get(descriptor.function.as_str())
            }
            _ => continue,
        };
        for view in &site.views {
            let files =
                named.into_iter().flatten().filter(|id| view.gets_both(catalog, site.id, **id));
            site.kernel_files.push((view, files.copied().collect()));
        }
        for (view, id) in
            site.kernel_files.iter().flat_map(|(view, ids)| ids.iter().map(move |id| (*view, *id)))
        {
            let function = descriptor
                .as_ref()
                .and_then(|wanted| program.modules.get(&id)?.function(&wanted.function));
            match (site.kernels.iter_mut().find(|kernel| kernel.id == id), function) {
                (Some(kernel), _) => kernel.views.push(view),
                (None, Some(function)) => site.kernels.push(Kernel {
                    id,
                    source: &catalog.files[id].source,
                    function,
                    views: vec![view],
                }),
                (None, None) => {}
            }
        }
    }
}
