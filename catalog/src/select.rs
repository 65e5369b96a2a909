//! Which files a list of targets needs.

use crate::{Catalog, ComponentSet, File, FileId, SortedSet, TargetList, Test, is_test_input};
use std::fmt;
use std::sync::Arc;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Source, Target, join};

/// What was selected for one target.
#[derive(Clone, Debug)]
pub struct View {
    /// `None` stands for every device that no built target serves.
    pub target: Option<Target>,
    /// The target and its fallbacks, most specific first.
    pub chain: Vec<Target>,
    /// What it would get with some set of components switched off.
    pub files: SortedSet<FileId>,
    /// The components of those files. This is the one fact behind "built".
    pub components: ComponentSet,
}

impl View {
    fn new(catalog: &Catalog, target: Option<Target>, allowed: &dyn Fn(FileId) -> bool) -> Self {
        let chain = target.as_ref().map(|t| catalog.manifest.targets.chain(t)).unwrap_or_default();
        let mut view =
            Self { target, chain, files: SortedSet::default(), components: ComponentSet::NONE };
        for (id, file) in catalog.files.iter().enumerate() {
            if allowed(id) && !view.needs(catalog, id).is_empty() {
                view.files.insert(id);
                view.components = view.components.with(file.component);
            }
        }
        view
    }

    /// How specific `file` is here, from 0 for the most. `None` when it is for other targets.
    pub fn rank(&self, file: &File) -> Option<usize> {
        let position = self.chain.iter().position(|target| file.targets.contains(target));
        position.or(file.is_shared().then_some(self.chain.len()))
    }

    /// The most specific file of `role` among those whose component is `active`.
    pub fn best(&self, catalog: &Catalog, role: &str, active: ComponentSet) -> Option<FileId> {
        let ranked = catalog.roles.get(role)?.iter().filter_map(|id| {
            let file = &catalog.files[*id];
            file.component.is_none_or(|c| active.contains(c)).then_some((self.rank(file)?, *id))
        });
        ranked.min().map(|(_, id)| id)
    }

    /// Whether it gets the file while just these components are active.
    pub fn gets(&self, catalog: &Catalog, id: FileId, active: ComponentSet) -> bool {
        let is_best =
            |id: &FileId| self.best(catalog, &catalog.files[*id].role, active) == Some(*id);
        let named_by = &catalog.files[id].named_by;
        is_best(&id) && (named_by.is_empty() || named_by.iter().any(is_best))
    }

    /// Whether it gets the two files at once, with some set of components switched off.
    pub fn gets_both(&self, catalog: &Catalog, a: FileId, b: FileId) -> bool {
        let components = &catalog.manifest.components;
        let works = |set: ComponentSet| {
            set.is_compatible(components)
                && self.gets(catalog, a, set)
                && self.gets(catalog, b, set)
        };
        let together = || {
            let for_a = self.needs(catalog, a);
            let for_b = self.needs(catalog, b);
            for_a.iter().any(|x| for_b.iter().any(|y| works(x.union(*y))))
        };
        self.files.contains(&a) && self.files.contains(&b) && (components.is_empty() || together())
    }

    /// The least sets of active components with which it gets the file.
    ///
    /// Another active component can only replace a file, so these hold no more than the file's own
    /// component and that of one file that it follows.
    pub fn needs(&self, catalog: &Catalog, id: FileId) -> Vec<ComponentSet> {
        let file = &catalog.files[id];
        let own = ComponentSet::NONE.with(file.component);
        let mut sets = SortedSet::from_iter([own]);
        sets.extend(file.named_by.iter().map(|namer| own.with(catalog.files[*namer].component)));
        let mut sets = sets.to_vec();
        let components = &catalog.manifest.components;
        sets.retain(|set| set.is_compatible(components) && self.gets(catalog, id, *set));
        sets
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.target.as_ref().map_or("other devices", Target::as_str))
    }
}

#[derive(Clone, Debug)]
pub struct Selection<'a> {
    pub catalog: &'a Catalog,
    pub list: TargetList,
    /// The view of other devices, then one for each built target, sorted.
    pub views: Vec<View>,
    /// Sorted by path.
    pub files: Vec<FileId>,
    pub tests: Vec<&'a Test>,
}

impl Catalog {
    pub fn select(&self, list: TargetList) -> Selection<'_> {
        let targets = match &list {
            TargetList::All | TargetList::Blank(_) => self.own_targets(),
            TargetList::Only(targets) => targets.clone(),
            TargetList::Empty(_) => SortedSet::default(),
        };
        let mut views = Vec::new();
        let mut files = SortedSet::default();
        for target in targets {
            let view = View::new(self, Some(target), &|_| true);
            files.extend(view.files.iter().copied());
            views.push(view);
        }
        if list.is_all() {
            files.extend(0..self.files.len());
        }
        let others = View::new(self, None, &|id| views.is_empty() || files.contains(&id));
        files.extend(others.files.iter().copied());
        views.insert(0, others);

        let is_wanted = |target| views.iter().any(|view| view.chain.contains(target));
        let tests = self.tests.iter().filter(|test| {
            list.is_all() || test.targets.is_empty() || test.targets.iter().any(is_wanted)
        });
        let tests = tests.collect();
        Selection { catalog: self, list, views, files: files.into_iter().collect(), tests }
    }

    /// Those that have a view where all files are selected: the named ones, and each GPU that the
    /// manifest gives the files of another. Any other GPU is verified as a member of its generic.
    pub(crate) fn own_targets(&self) -> SortedSet<Target> {
        let named = self.named_targets();
        let mut own = named.clone();
        for (target, _) in self.manifest.targets.declared() {
            let chain = self.manifest.targets.chain(target);
            if Target::builtin(target.as_str()).as_ref() == Some(target)
                && chain.iter().any(|it| named.contains(it))
            {
                own.insert(target.clone());
            }
        }
        own
    }

    /// The targets that its files' paths name.
    pub(crate) fn named_targets(&self) -> SortedSet<Target> {
        self.files.iter().flat_map(|file| file.targets.clone()).collect()
    }
}

impl<'a> Selection<'a> {
    pub fn files(&self) -> impl Iterator<Item = &'a File> {
        self.files.iter().map(|id| &self.catalog.files[*id])
    }

    /// The selected tests, less the files that tests only read.
    pub fn tests_to_run(&self) -> Vec<&'a Arc<Source>> {
        let sources = self.tests.iter().map(|test| &test.source);
        sources.filter(|source| !is_test_input(&source.path)).collect()
    }

    /// Every file that a verdict on it covers.
    pub fn sources(&self) -> Vec<&'a Arc<Source>> {
        let mut sources: Vec<_> = self.files().map(|file| &file.source).collect();
        sources.extend(self.tests_to_run());
        sources
    }

    /// The view that serves `device`: its own, else its fallback's, else that of other devices.
    pub fn view_for(&self, device: &Target) -> &View {
        let chain = self.catalog.manifest.targets.chain(device);
        let built = |target| self.views.iter().find(|view| view.target.as_ref() == Some(target));
        chain.iter().find_map(built).unwrap_or(&self.views[0])
    }

    /// Names the requested targets that get shared files only.
    pub fn unserved(&self, severity: Severity) -> Option<Diagnostic> {
        let bare = |view: &&View| view.files.iter().all(|id| self.catalog.files[*id].is_shared());
        let targets: Vec<_> =
            self.views.iter().filter(bare).filter_map(|view| view.target.clone()).collect();
        if targets.is_empty() {
            return None;
        }
        let root = self.catalog.root.display();
        let message = format!("{root} has no file of its own for {}", join(&targets));
        let help = match &*self.catalog.named_targets() {
            [] => "no file in it names a target".into(),
            offered => format!("it has files for {}", join(offered)),
        };
        Some(Diagnostic::new(severity, Rule::UnservedTarget, message).targets(targets).help(help))
    }
}
