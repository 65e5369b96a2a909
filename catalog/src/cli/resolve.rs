//! What one device gets from a selection, and why.

use crate::{ComponentSet, FileId, Preference, Selection, TargetList, View};
use std::fmt::Write;
use ukembed::__private::split_names;
use ukembed::Status;
use ukembed_diagnostics::{Diagnostic, Rule, Target, join};

/// What became of a file whose targets include the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Chosen,
    NotBuilt,
    /// Its component is not active.
    SwitchedOff(usize),
    Replaced(FileId),
    /// The device gets none of the files that it follows.
    Unnamed,
}

pub struct Resolution<'a> {
    selection: &'a Selection<'a>,
    device: Target,
    view: &'a View,
    disabled: ComponentSet,
    active: ComponentSet,
    /// One for each name that was to be switched off, and is no component, and one if the
    /// device was not built.
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Resolution<'a> {
    /// `disabled_names` is a list as `UKEMBED_DISABLE` takes it.
    pub fn new(
        selection: &'a Selection<'a>,
        preference: &Preference,
        device: Target,
        disabled_names: &str,
    ) -> Self {
        let components = &selection.catalog.manifest.components;
        let mut warnings = Vec::new();
        let mut disabled = ComponentSet::NONE;
        for name in split_names(disabled_names) {
            let position = components.iter().position(|it| it.name.eq_ignore_ascii_case(name));
            disabled = disabled.with(position);
            if position.is_none() {
                let message = format!("UKEMBED_DISABLE names `{name}`, which is no component");
                let warning = Diagnostic::warning(Rule::UnknownComponent, message);
                warnings.push(warning.suggest(name, components.iter().map(|it| &it.name)));
            }
        }
        let view = selection.view_for(&device);
        warnings.extend(not_built(selection, &device));
        let active = preference.active(components, view, disabled);
        Self { selection, device, view, disabled, active, warnings }
    }

    /// The files that it gets, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.view.files.iter().copied().filter(|id| self.outcome(*id) == Outcome::Chosen)
    }

    fn outcome(&self, id: FileId) -> Outcome {
        let catalog = self.selection.catalog;
        let file = &catalog.files[id];
        let best = self.view.best(catalog, &file.role, self.active);
        let rank = |id: FileId| self.view.rank(&catalog.files[id]);
        match (best.filter(|best| rank(*best) < rank(id)), file.component) {
            (Some(best), _) => Outcome::Replaced(best),
            _ if rank(id).is_none() => Outcome::NotBuilt,
            (_, Some(component)) if !self.active.contains(component) => {
                Outcome::SwitchedOff(component)
            }
            _ if !self.view.gets(catalog, id, self.active) => Outcome::Unnamed,
            _ if !self.view.files.contains(&id) => Outcome::NotBuilt,
            _ => Outcome::Chosen,
        }
    }

    fn status(&self, component: usize) -> String {
        let components = &self.selection.catalog.manifest.components;
        let rival =
            components[component].conflicts.iter().find(|rival| self.active.contains(*rival));
        match rival {
            _ if !self.view.components.contains(component) => Status::NotBuilt.to_string(),
            _ if self.disabled.contains(component) => Status::DisabledByEnv.to_string(),
            Some(rival) => format!("switched off by its active rival `{}`", components[rival].name),
            None => Status::Active.to_string(),
        }
    }

    /// For each role, which file wins and why the others lose.
    pub fn explain(&self) -> String {
        let catalog = self.selection.catalog;
        let device = &self.device;
        let mut text = match &self.view.target {
            Some(target) if target == device => format!("{device} was built\n"),
            Some(target) => format!("{device} is served by {target}\n"),
            None if !self.selection.list.is_all() => {
                format!("{device} was not built, and gets only the files offered to every device\n")
            }
            None => format!(
                "{device} has no files of its own, and gets those offered to every device\n"
            ),
        };
        for (i, component) in catalog.manifest.components.iter().enumerate() {
            let _ = writeln!(text, "component {}: {}", component.name, self.status(i));
        }
        let chain = catalog.manifest.targets.chain(device);
        for (role, ids) in &catalog.roles {
            let _ = writeln!(text, "{role}");
            for (id, file) in ids.iter().map(|id| (*id, &catalog.files[*id])) {
                let own = chain.iter().find(|target| file.targets.contains(target));
                let namers =
                    file.named_by.iter().filter(|id| self.view.gets(catalog, **id, self.active));
                let why = match (self.outcome(id), own) {
                    (_, None) if !file.is_shared() => format!("is for {}", join(&file.targets)),
                    (Outcome::Chosen, Some(target)) => {
                        format!("wins: the most specific, for {target}")
                    }
                    (Outcome::Chosen, None) if file.goes_everywhere() => {
                        "wins: shared by every device".into()
                    }
                    (Outcome::Chosen, None) => {
                        let paths = namers.map(|id| catalog.files[*id].path());
                        format!("wins: named by {}", join(paths))
                    }
                    (Outcome::NotBuilt, _) => "was left out by the target list".into(),
                    (Outcome::SwitchedOff(i), _) => {
                        let name = &catalog.manifest.components[i].name;
                        format!("is in `{name}`, which is {}", self.status(i))
                    }
                    (Outcome::Replaced(by), _) => {
                        format!("is less specific than {}", catalog.files[by].path())
                    }
                    (Outcome::Unnamed, _) => "is named by no file that this device gets".into(),
                };
                let _ = writeln!(text, "  {} {why}", file.path());
            }
        }
        text
    }
}

fn not_built(selection: &Selection<'_>, device: &Target) -> Option<Diagnostic> {
    let list = match &selection.list {
        _ if selection.view_for(device).target.is_some() => return None,
        TargetList::All | TargetList::Blank(_) => {
            format!("{} has no file of its own for it", selection.catalog.root.display())
        }
        TargetList::Only(targets) => format!("the target list has only {}", join(targets.iter())),
        TargetList::Empty(origin) => format!("the target list from {origin} is empty"),
    };
    let warning =
        Diagnostic::warning(Rule::UnservedTarget, format!("{device} was not built: {list}"));
    Some(warning.note("it gets only the files that are offered to every device"))
}
