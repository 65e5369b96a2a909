//! All the patterns and functions of a selection.

use super::link::Linker;
use super::placed::{PlacedFunction, PlacedPattern};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use ukembed_catalog::{FileId, Selection, TargetList, View};
use ukembed_diagnostics::Source;
use ukembed_iree::spelling::VOCABULARY;
use ukembed_model::{Module, NativeKind, Pass, Space};

pub type Modules = BTreeMap<FileId, Module>;

pub struct Linked<'a> {
    pub selection: &'a Selection<'a>,
    /// A file that failed to parse has none.
    pub modules: &'a Modules,
    /// In the order of their files. The `id` of each of these is its position.
    pub patterns: Vec<PlacedPattern<'a>>,
    pub functions: Vec<PlacedFunction<'a>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    by_file_and_name: HashMap<(FileId, &'a str), usize>,
    /// For each function, by its id, the views in which some pattern selects it.
    selected: Vec<Vec<&'a View>>,
    /// The string literals of the files that have no module, and the files that hold each.
    unread_strings: OnceLock<HashMap<Vec<u8>, Vec<FileId>>>,
    /// The views of every target, whether the build is for it or not.
    every_view: OnceLock<Vec<View>>,
    /// For each file that calls natives of IREE's, the pass that it is for.
    passes: Vec<Option<Pass>>,
}

impl<'a> Linked<'a> {
    pub fn new(selection: &'a Selection<'a>, modules: &'a Modules) -> Self {
        let mut patterns = Vec::new();
        let mut functions = Vec::new();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        let mut by_file_and_name = HashMap::new();
        let mut passes = vec![None; selection.catalog.files.len()];
        for (&file, module) in modules {
            passes[file] = pass_of(module);
            let source = &selection.catalog.files[file].source;
            let views: Vec<_> =
                built_views(selection).iter().filter(|view| view.files.contains(&file)).collect();
            for function in &module.functions {
                let id = functions.len();
                by_name.entry(function.name.as_str()).or_default().push(id);
                by_file_and_name.entry((file, function.name.as_str())).or_insert(id);
                functions.push(PlacedFunction { id, file, source, function, views: views.clone() });
            }
            for (position, pattern) in module.patterns.iter().enumerate() {
                patterns.push(PlacedPattern {
                    id: patterns.len(),
                    file,
                    source,
                    pattern,
                    is_nested: module.nested_patterns.contains(&position),
                    space: Space::of(pattern),
                    views: views.clone(),
                    kernel_files: Vec::new(),
                    kernels: Vec::new(),
                });
            }
        }
        let linker = Linker::new(selection, &functions);
        patterns.iter_mut().for_each(|pattern| linker.link(pattern));
        let mut selected: Vec<Vec<&View>> = vec![Vec::new(); functions.len()];
        for kernel in patterns.iter().flat_map(|pattern| &pattern.kernels) {
            let views = &mut selected[kernel.id];
            for view in &kernel.views {
                if !views.iter().any(|known| known.target == view.target) {
                    views.push(view);
                }
            }
        }
        Self {
            selection,
            modules,
            patterns,
            functions,
            by_name,
            by_file_and_name,
            selected,
            unread_strings: OnceLock::new(),
            every_view: OnceLock::new(),
            passes,
        }
    }

    pub fn source(&self, file: FileId) -> &'a Arc<Source> {
        &self.selection.catalog.files[file].source
    }

    pub fn views(&self) -> &'a [View] {
        built_views(self.selection)
    }

    /// The views in which some device gets both files at once.
    pub fn views_with_both(&self, a: FileId, b: FileId) -> Vec<&'a View> {
        self.views().iter().filter(|view| view.gets_both(self.selection.catalog, a, b)).collect()
    }

    pub fn functions_named(&self, name: &str) -> impl Iterator<Item = &PlacedFunction<'a>> {
        self.by_name.get(name).into_iter().flatten().map(|id| &self.functions[*id])
    }

    /// The file's first function of that name, nested or not.
    pub fn function_in(&self, file: FileId, name: &'a str) -> Option<&PlacedFunction<'a>> {
        Some(&self.functions[*self.by_file_and_name.get(&(file, name))?])
    }

    /// These functions, and then those of their files that they use, however indirectly.
    pub fn with_callees<'p>(
        &'p self,
        callers: impl IntoIterator<Item = &'p PlacedFunction<'a>>,
    ) -> Vec<&'p PlacedFunction<'a>> {
        let mut all = Vec::from_iter(callers);
        let mut done = 0;
        let mut seen: HashSet<_> = all.iter().map(|placed| placed.id).collect();
        while let Some(caller) = all.get(done).copied() {
            all.extend(self.callees(caller).filter(|callee| seen.insert(callee.id)));
            done += 1;
        }
        all
    }

    fn callees(&self, caller: &PlacedFunction<'a>) -> impl Iterator<Item = &PlacedFunction<'a>> {
        let references = caller.function.references.iter();
        references.filter_map(|used| self.function_in(caller.file, &used.name))
    }

    /// The ids of the functions that serve a kernel, and are judged with it. Functions that only
    /// use each other serve none.
    pub fn helpers(&self) -> HashSet<usize> {
        let callees = self.functions.iter().flat_map(|caller| self.callees(caller));
        let used: HashSet<_> = callees.map(|callee| callee.id).collect();
        let is_kernel =
            |placed: &&PlacedFunction<'_>| self.is_selected(placed) || !used.contains(&placed.id);
        let reached = self.with_callees(self.functions.iter().filter(is_kernel));
        reached.iter().map(|placed| placed.id).filter(|id| used.contains(id)).collect()
    }

    /// Each once, in the order of the functions.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().filter(|it| self.by_name[it.name()][0] == it.id).map(|it| it.name())
    }

    pub fn is_selected(&self, function: &PlacedFunction<'_>) -> bool {
        !self.selected[function.id].is_empty()
    }

    pub fn is_selected_in(&self, function: &PlacedFunction<'_>, view: &View) -> bool {
        self.selected[function.id].iter().any(|known| known.target == view.target)
    }

    pub fn pass_of(&self, file: FileId) -> Option<Pass> {
        self.passes[file]
    }

    /// The files that may select `function` and were not read, because they were not selected or not valid.
    pub fn unread_files_naming(
        &self,
        function: &PlacedFunction<'_>,
    ) -> impl Iterator<Item = FileId> {
        let strings = self.unread_strings.get_or_init(|| {
            let mut strings: HashMap<_, Vec<_>> = HashMap::new();
            let files = self.selection.catalog.files.iter().enumerate();
            for (id, file) in files.filter(|(id, _)| !self.modules.contains_key(id)) {
                for text in ukembed_catalog::strings(&file.source.bytes) {
                    let holders = strings.entry(text).or_default();
                    if holders.last() != Some(&id) {
                        holders.push(id);
                    }
                }
            }
            strings
        });
        let naming = strings.get(function.name().as_bytes()).into_iter().flatten().copied();
        let is_shared = self.selection.catalog.files[function.file].is_shared();
        naming.filter(move |file| is_shared || self.can_meet(*file, function.file))
    }

    /// Whether some device gets both files at once, in this build or another.
    fn can_meet(&self, a: FileId, b: FileId) -> bool {
        let catalog = self.selection.catalog;
        let views = self.every_view.get_or_init(|| catalog.select(TargetList::All).views);
        views.iter().any(|view| view.gets_both(catalog, a, b))
    }

    /// Whether a file was selected, and then could not be parsed or read.
    pub fn is_unreadable(&self, file: FileId) -> bool {
        !self.modules.contains_key(&file) && self.selection.files.binary_search(&file).is_ok()
    }
}

/// The pass that has the file's first rewrite of IREE's, or else its first constraint.
fn pass_of(module: &Module) -> Option<Pass> {
    let calls = module.patterns.iter().flat_map(|pattern| &pattern.natives);
    let builtins = calls.filter_map(|call| call.callee(VOCABULARY.natives));
    Some(builtins.min_by_key(|builtin| builtin.kind != NativeKind::Rewrite)?.pass)
}

/// The views that the build is for. With a list of targets, other devices are not among them.
fn built_views<'a>(selection: &'a Selection<'_>) -> &'a [View] {
    match selection.views.as_slice() {
        [_other_devices, listed @ ..] if !selection.list.is_all() && !listed.is_empty() => listed,
        all => all,
    }
}
