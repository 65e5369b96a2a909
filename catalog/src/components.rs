//! Sets of components, and which of two rivals is the default.

use crate::{Component, Sdks, Selection, View};
use ukembed::__private::activate;
use ukembed_diagnostics::{Diagnostic, Error, Result, Rule};

/// Components, by their position in the manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ComponentSet(u64);

impl ComponentSet {
    pub const NONE: Self = Self(0);

    /// This set and a file's component, if the file has one.
    pub fn with(self, component: Option<usize>) -> Self {
        Self(self.0 | component.map_or(0, |component| 1 << component))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, component: usize) -> bool {
        self.0 >> component & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..64).filter(move |component| self.contains(*component))
    }

    /// Whether all of them can be active at once.
    pub fn is_compatible(self, components: &[Component]) -> bool {
        self.iter().all(|component| components[component].conflicts.0 & self.0 == 0)
    }
}

/// A component's claim to be the default, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim<'a> {
    Holds,
    /// It depends on this SDK, whose version was not given.
    Unknown(&'a str),
    Unconditional,
    Fails,
}

fn claim<'a>(component: &'a Component, sdks: &Sdks) -> Claim<'a> {
    match component.default_when.as_ref().map(|condition| condition.holds(sdks)) {
        Some(Ok(true)) => Claim::Holds,
        Some(Ok(false)) => Claim::Fails,
        Some(Err(sdk)) => Claim::Unknown(sdk),
        None => Claim::Unconditional,
    }
}

/// Every component, in the order in which they get to be active.
#[derive(Debug)]
pub struct Preference(Vec<usize>);

impl Preference {
    /// Fails when some device was built two rivals, and nothing says which is its default.
    pub fn new(selection: &Selection<'_>, sdks: &Sdks) -> Result<Self> {
        Self::for_views(selection, &selection.views, sdks)
    }

    /// Like [`new`](Self::new), when only the devices of one view matter.
    pub fn for_view(selection: &Selection<'_>, view: &View, sdks: &Sdks) -> Result<Self> {
        Self::for_views(selection, std::slice::from_ref(view), sdks)
    }

    fn for_views(selection: &Selection<'_>, views: &[View], sdks: &Sdks) -> Result<Self> {
        let components = &selection.catalog.manifest.components;
        // There are few, and a sort is much for a build script to compile.
        let mut order: Vec<usize> = Vec::new();
        for (i, component) in components.iter().enumerate() {
            let own = claim(component, sdks);
            order.insert(order.partition_point(|j| claim(&components[*j], sdks) <= own), i);
        }
        let preference = Self(order);
        let tie = views.iter().rev().find_map(|view| preference.tie(components, view, sdks));
        tie.map_or(Ok(preference), |fault| Err(Error::from(fault)))
    }

    pub fn order(&self) -> &[usize] {
        &self.0
    }

    /// What is active for a device with this view.
    pub fn active(
        &self,
        components: &[Component],
        view: &View,
        disabled: ComponentSet,
    ) -> ComponentSet {
        let wanted =
            self.0.iter().filter(|i| view.components.contains(**i) && !disabled.contains(**i));
        ComponentSet(activate(wanted.map(|i| (*i, components[*i].conflicts.0))))
    }

    fn tie(&self, components: &[Component], view: &View, sdks: &Sdks) -> Option<Diagnostic> {
        let active = self.active(components, view, ComponentSet::NONE);
        view.components.iter().filter(|i| !active.contains(*i)).find_map(|loser| {
            let loser = &components[loser];
            let winner =
                self.0.iter().find(|i| active.contains(**i) && loser.conflicts.contains(**i))?;
            let winner = &components[*winner];
            let help = match (claim(winner, sdks), claim(loser, sdks)) {
                (Claim::Unknown(sdk), _) | (_, Claim::Unknown(sdk)) => {
                    format!(
                        "give the version of `{sdk}`, with `--sdk {sdk}=VERSION` or `Build::sdk`"
                    )
                }
                (a, b) if a != b => return None,
                (Claim::Holds, _) => "both `default-when` hold for this SDK; narrow one".into(),
                (Claim::Fails, _) => "neither `default-when` holds for this SDK; widen one".into(),
                _ => {
                    "give one a `default-when`, such as `{ rocm = \">=6.3\" }`, or `{}` for always"
                        .into()
                }
            };
            let message = format!(
                "`{}` and `{}` conflict, and nothing chooses the default for {view}",
                winner.name, loser.name
            );
            let fault = Diagnostic::error(Rule::NoDefault, message).at(winner.place.clone());
            Some(fault.targets(view.target.clone()).help(help))
        })
    }
}
