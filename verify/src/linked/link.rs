//! From each pattern to its kernel, as IREE finds it: the file by name, then the function in it.

use super::placed::{PlacedFunction, PlacedPattern};
use std::collections::HashMap;
use ukembed_catalog::{Catalog, FileId, Selection, View};

pub(super) struct Linker<'f, 'a> {
    catalog: &'a Catalog,
    files_by_name: HashMap<&'a str, Vec<FileId>>,
    files_by_function: HashMap<&'a str, Vec<FileId>>,
    functions: HashMap<(FileId, &'a str), &'f PlacedFunction<'a>>,
}

impl<'f, 'a> Linker<'f, 'a> {
    pub(super) fn new(selection: &Selection<'a>, functions: &'f [PlacedFunction<'a>]) -> Self {
        let mut linker = Self {
            catalog: selection.catalog,
            files_by_name: HashMap::new(),
            files_by_function: HashMap::new(),
            functions: HashMap::new(),
        };
        for (id, file) in selection.files.iter().zip(selection.files()) {
            for name in file.names() {
                let files = linker.files_by_name.entry(name).or_default();
                if files.last() != Some(id) {
                    files.push(*id);
                }
            }
        }
        for placed in functions {
            let name = placed.function.name.as_str();
            let known = linker.functions.entry((placed.file, name)).or_insert_with(|| {
                linker.files_by_function.entry(name).or_default().push(placed.file);
                placed
            });
            if !placed.function.is_nested {
                *known = placed;
            }
        }
        linker
    }

    /// Fills in the pattern's `kernel_files` and `kernels`.
    pub(super) fn link(&self, placed: &mut PlacedPattern<'a>) {
        let Some(candidates) = self.candidate_files(placed) else { return };
        let pattern = placed.pattern;
        let name = pattern.mlir_descriptor().map(|descriptor| &descriptor.function);
        let name = name.or(pattern.strategy_kernel().map(|kernel| &kernel.name));
        for view in placed.views.clone() {
            let mut files = candidates.clone();
            files.retain(|file| view.gets_both(self.catalog, placed.file, *file));
            for function in
                files.iter().filter_map(|file| self.functions.get(&(*file, name?.as_str())))
            {
                // IREE looks for a named file's function at the top level only.
                if !function.function.is_nested || pattern.kernel_file().is_none() {
                    add_kernel(placed, function, view);
                }
            }
            placed.kernel_files.push((view, files));
        }
    }

    /// The files that its kernel may be in, for any device. `None` if it refers to no MLIR file.
    fn candidate_files(&self, placed: &PlacedPattern<'a>) -> Option<Vec<FileId>> {
        let pattern = placed.pattern;
        let files = match (pattern.kernel_file(), pattern.mlir_descriptor()) {
            _ if placed.calls_own_kernel() => return Some(vec![placed.file]),
            (Some(file), _) => self.files_by_name.get(file.name.as_str()).cloned(),
            // A tuning spec names no file, and IREE looks through all that it has.
            (None, Some(descriptor)) if !pattern.is_pdl() => {
                self.files_by_function.get(descriptor.function.as_str()).cloned()
            }
            _ => return None,
        };
        Some(files.unwrap_or_default())
    }
}

fn add_kernel<'a>(placed: &mut PlacedPattern<'a>, function: &PlacedFunction<'a>, view: &'a View) {
    match placed.kernels.iter_mut().find(|kernel| kernel.id == function.id) {
        Some(kernel) => kernel.views.push(view),
        None => placed.kernels.push(PlacedFunction { views: vec![view], ..*function }),
    }
}
