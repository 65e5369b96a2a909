//! What the rules of target fit look at: something that will run on a GPU, and where.

use super::findings::About;
use crate::linked::{Linked, Pair, PlacedFunction, PlacedPattern, targets};
use std::collections::{BTreeSet, HashSet};
use ukembed_catalog::View;
use ukembed_diagnostics::{Diagnostic, Rule, Severity, Target};
use ukembed_model::ir::Loc;
use ukembed_model::{Config, Function, IntrinsicUse, MatmulRole};

/// A pattern alone, a pattern with one of its kernels, or a function that no pattern selects.
#[derive(Clone, Copy)]
pub(super) enum Parts<'p, 'a> {
    Pattern(&'p PlacedPattern<'a>),
    Pair(Pair<'p, 'a>),
    Function(&'p PlacedFunction<'a>),
}

pub(super) struct GpuCode<'p, 'a> {
    pub parts: Parts<'p, 'a>,
    /// The kernel, and the functions of its file that it calls.
    pub functions: Vec<&'a Function>,
    /// Those of the functions, or for a pattern alone those that it asks for itself. Each once.
    pub intrinsics: Vec<IntrinsicUse>,
}

impl<'p, 'a> Parts<'p, 'a> {
    pub(super) fn pattern(self) -> Option<&'p PlacedPattern<'a>> {
        match self {
            Self::Pattern(placed) | Self::Pair(Pair { placed, .. }) => Some(placed),
            Self::Function(_) => None,
        }
    }

    pub(super) fn kernel(self) -> Option<&'p PlacedFunction<'a>> {
        match self {
            Self::Pattern(_) => None,
            Self::Pair(Pair { kernel, .. }) | Self::Function(kernel) => Some(kernel),
        }
    }

    pub(super) fn about(self) -> About {
        match self {
            Self::Pattern(placed) => About::Pattern(placed.id),
            Self::Pair(Pair { placed, kernel }) => About::Pair(placed.id, kernel.id),
            Self::Function(kernel) => About::Function(kernel.id),
        }
    }
}

/// Every pattern alone, and every function with the patterns that select it.
pub(super) fn all_gpu_code<'p, 'a>(linked: &'p Linked<'a>) -> Vec<GpuCode<'p, 'a>> {
    // A shared file's spare functions may be meant for any target.
    let is_spare = |function: &&PlacedFunction<'_>| {
        !linked.is_selected(function)
            && !linked.selection.catalog.files[function.file].is_shared()
            && linked.unread_files_naming(function).next().is_none()
    };
    let mut all = Vec::new();
    for placed in &linked.patterns {
        all.push(GpuCode::new(Parts::Pattern(placed), linked));
    }
    for pair in linked.patterns.iter().flat_map(PlacedPattern::pairs) {
        all.push(GpuCode::new(Parts::Pair(pair), linked));
    }
    for function in linked.functions.iter().filter(is_spare) {
        all.push(GpuCode::new(Parts::Function(function), linked));
    }
    all
}

impl<'p, 'a> GpuCode<'p, 'a> {
    fn new(parts: Parts<'p, 'a>, linked: &'p Linked<'a>) -> Self {
        let mut code = Self { parts, functions: Vec::new(), intrinsics: Vec::new() };
        if let Some(kernel) = parts.kernel() {
            for PlacedFunction { function, .. } in linked.with_callees([kernel]) {
                code.functions.push(function);
                code.intrinsics.extend_from_slice(&function.intrinsics);
                code.intrinsics.extend(intrinsic_of_layout(function));
            }
        } else if let Some(placed) = parts.pattern() {
            for annotation in &placed.pattern.annotations {
                code.intrinsics.extend_from_slice(&annotation.intrinsics);
            }
        }
        let mut seen = HashSet::new();
        code.intrinsics.retain(|used| seen.insert(used.intrinsic.name.clone()));
        code
    }

    pub(super) fn views(&self) -> &'p [&'a View] {
        match self.parts {
            Parts::Pattern(placed) => &placed.views,
            Parts::Pair(Pair { kernel, .. }) | Parts::Function(kernel) => &kernel.views,
        }
    }

    pub(super) fn config(&self) -> Option<&'a Config> {
        self.parts.pattern()?.pattern.config()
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
        match self.parts {
            Parts::Pattern(placed) => placed.finding(severity, rule, at, message),
            Parts::Pair(pair @ Pair { placed, kernel }) => {
                let cause = format!("{message} {} {at:?}", kernel.source.path);
                let finding = placed.finding(severity, rule, pair.selected_at(), message);
                kernel.as_first_place(finding, at).caused_by(cause)
            }
            Parts::Function(kernel) => kernel.finding(severity, rule, at, message),
        }
    }
}

fn intrinsic_of_layout(function: &Function) -> Option<IntrinsicUse> {
    let intrinsic = function.info.as_ref()?.layout.as_ref()?.intrinsic.clone();
    Some(IntrinsicUse { intrinsic, matmul: MatmulRole::Only, at: function.at })
}
