//! What the rules of target fit look at: something that will run on a GPU, and where.

use crate::program::{Pair, PlacedFunction, PlacedPattern, Program, targets};
use std::collections::{BTreeSet, HashSet};
use ukembed_catalog::View;
use ukembed_diagnostics::Rule;
use ukembed_diagnostics::{Diagnostic, Severity, Target};
use ukembed_model::ir::Loc;
use ukembed_model::{Config, Function, IntrinsicUse, Matmul};

/// A pattern alone, a pattern with one of its kernels, or a function that no pattern selects.
#[derive(Clone, Copy)]
pub(super) enum Launched<'p, 'a> {
    Pattern(&'p PlacedPattern<'a>),
    Pair(Pair<'p, 'a>),
    Function(&'p PlacedFunction<'a>),
}

pub(super) struct Launch<'p, 'a> {
    pub what: Launched<'p, 'a>,
    /// The kernel, and the functions of its file that it calls.
    pub functions: Vec<&'a Function>,
    /// Those of the functions, or for a pattern alone those that it asks for itself. Each once.
    pub intrinsics: Vec<IntrinsicUse>,
}

/// Every pattern alone, and every function with the patterns that select it.
pub(super) fn launches<'p, 'a>(program: &'p Program<'a>) -> Vec<Launch<'p, 'a>> {
    // A shared file's spare functions may be meant for any target.
    let is_spare = |function: &&PlacedFunction<'_>| {
        !program.is_selected(function)
            && !program.selection.catalog.files[function.file].is_shared()
            && program.unread_files_naming(function).next().is_none()
    };
    let patterns = program.patterns.iter().map(Launched::Pattern);
    let pairs = program.patterns.iter().flat_map(PlacedPattern::pairs).map(Launched::Pair);
    let spare = program.functions.iter().filter(is_spare).map(Launched::Function);
    patterns.chain(pairs).chain(spare).map(|what| Launch::new(what, program)).collect()
}

impl<'p, 'a> Launch<'p, 'a> {
    fn new(what: Launched<'p, 'a>, program: &'p Program<'a>) -> Self {
        let mut launch = Self { what, functions: Vec::new(), intrinsics: Vec::new() };
        if let Some(kernel) = launch.kernel() {
            launch.functions =
                program.with_callees([kernel]).iter().map(|placed| placed.function).collect();
            launch.intrinsics =
                launch.functions.iter().flat_map(|function| intrinsics(function)).collect();
        } else if let Some(placed) = launch.pattern() {
            let annotations = placed.pattern.annotations.iter();
            launch.intrinsics =
                annotations.flat_map(|annotation| annotation.intrinsics.clone()).collect();
        }
        let mut seen = HashSet::new();
        launch.intrinsics.retain(|used| seen.insert(used.intrinsic.name.clone()));
        launch
    }

    pub(super) fn pattern(&self) -> Option<&'p PlacedPattern<'a>> {
        match self.what {
            Launched::Pattern(placed) | Launched::Pair(Pair { placed, .. }) => Some(placed),
            Launched::Function(_) => None,
        }
    }

    pub(super) fn kernel(&self) -> Option<&'p PlacedFunction<'a>> {
        match self.what {
            Launched::Pattern(_) => None,
            Launched::Pair(Pair { kernel, .. }) | Launched::Function(kernel) => Some(kernel),
        }
    }

    pub(super) fn views(&self) -> &'p [&'a View] {
        match self.what {
            Launched::Pattern(placed) => &placed.views,
            Launched::Pair(Pair { kernel, .. }) | Launched::Function(kernel) => &kernel.views,
        }
    }

    pub(super) fn config(&self) -> Option<&'a Config> {
        self.pattern()?.pattern.config()
    }

    /// Whether anything about it depends on the target.
    pub(super) fn has_demands(&self) -> bool {
        let has_own =
            |function: &&Function| !function.allocations.is_empty() || !function.archs().is_empty();
        self.config().is_some() || !self.intrinsics.is_empty() || self.functions.iter().any(has_own)
    }

    pub(super) fn processors(&self) -> BTreeSet<Target> {
        let mut processors = BTreeSet::new();
        for target in targets(self.views()) {
            processors.extend(target.processors());
        }
        processors
    }

    /// A finding about what is at `at`: in the kernel if there is one, else in the pattern.
    pub(super) fn finding(
        &self,
        severity: Severity,
        rule: Rule,
        at: Loc,
        message: String,
    ) -> Diagnostic {
        match self.what {
            Launched::Pattern(placed) => placed.finding(severity, rule, at, message),
            Launched::Pair(pair @ Pair { placed, kernel }) => {
                let finding = placed.finding(severity, rule, pair.selected_at(), message);
                kernel.against(finding, at, format!("here, in @{}", kernel.name()))
            }
            Launched::Function(kernel) => kernel.finding(severity, rule, at, message),
        }
    }
}

/// Those in its body, and that of its layout.
fn intrinsics(function: &Function) -> Vec<IntrinsicUse> {
    let layout = function.info.as_ref().and_then(|info| info.layout.as_ref());
    let of_layout = layout.map(|layout| IntrinsicUse {
        intrinsic: layout.intrinsic.clone(),
        matmul: Matmul::Only,
        at: function.at,
    });
    function.intrinsics.iter().cloned().chain(of_layout).collect()
}
