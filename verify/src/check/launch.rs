//! What the rules of target fit share: something that will run on a GPU, and where.

use super::program::{Kernel, Program, Site, targets};
use crate::report::UNCHECKED;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use ukembed_catalog::{Diagnostic, Place, Severity, Target, View, join};
use ukembed_iree::Facts;
use ukembed_iree::ir::Loc;
use ukembed_iree::model::{Config, Function, Intrinsic};

/// A pattern, a pattern with one of its kernels, or a function that no pattern selects.
pub(super) enum Launch<'p, 'a> {
    Pattern(&'p Site<'a>),
    Pair(&'p Site<'a>, &'p Kernel<'a>),
    Function(Kernel<'a>),
}

impl<'a> Program<'a> {
    /// Every pattern alone, and every function with the patterns that select it.
    pub(super) fn launches(&self) -> Vec<Launch<'_, 'a>> {
        let pairs = || {
            self.sites.iter().flat_map(|site| site.kernels.iter().map(move |kernel| (site, kernel)))
        };
        let used: HashSet<_> = pairs().map(|(_, kernel)| kernel.key()).collect();
        // A shared file's spare functions may be meant for any target.
        let is_spare = |kernel: &Kernel<'_>| {
            !used.contains(&kernel.key()) && !self.selection.catalog.files[kernel.id].is_shared()
        };
        let spare = self
            .functions()
            .filter(|kernel| is_spare(kernel) && !self.is_named_elsewhere(kernel))
            .map(Launch::Function);
        self.sites
            .iter()
            .map(Launch::Pattern)
            .chain(pairs().map(|(site, kernel)| Launch::Pair(site, kernel)))
            .chain(spare)
            .collect()
    }
}

impl<'a> Launch<'_, 'a> {
    pub(super) fn views(&self) -> &[&'a View] {
        match self {
            Self::Pattern(site) => &site.views,
            Self::Pair(_, kernel) => &kernel.views,
            Self::Function(kernel) => &kernel.views,
        }
    }

    pub(super) fn kernel(&self) -> Option<&Kernel<'a>> {
        match self {
            Self::Pattern(_) => None,
            Self::Pair(_, kernel) => Some(kernel),
            Self::Function(kernel) => Some(kernel),
        }
    }

    pub(super) fn config(&self) -> Option<&Config> {
        match self {
            Self::Pattern(site) | Self::Pair(site, _) => site.config.as_ref(),
            Self::Function(_) => None,
        }
    }

    /// The kernel and the functions of its file that it calls.
    pub(super) fn functions(&self, program: &Program<'a>) -> Vec<&'a Function> {
        let Some(kernel) = self.kernel() else { return Vec::new() };
        let (mut all, mut done) = (vec![kernel.function], 0);
        while let Some(function) = all.get(done).copied() {
            for callee in function
                .callees
                .iter()
                .filter_map(|callee| program.modules[&kernel.id].function(&callee.name))
            {
                all.extend((!all.iter().any(|known| known.name == callee.name)).then_some(callee));
            }
            done += 1;
        }
        all
    }

    /// The kernel's intrinsics, or for a pattern alone those that it asks for itself.
    pub(super) fn intrinsics(&self, program: &Program<'a>) -> Vec<Intrinsic> {
        let mut all = match self {
            Self::Pattern(site) => site.pattern.intrinsics(),
            _ => self
                .functions(program)
                .iter()
                .flat_map(|function| function.intrinsics.clone())
                .collect(),
        };
        let mut seen = HashSet::new();
        all.retain(|intrinsic| seen.insert(intrinsic.name.clone()));
        all
    }

    /// Whether anything about it depends on the target.
    pub(super) fn has_demands(&self, program: &Program<'a>) -> bool {
        let has_own =
            |function: &&Function| !function.allocations.is_empty() || !function.archs.is_empty();
        self.config().is_some()
            || self.functions(program).iter().any(has_own)
            || !self.intrinsics(program).is_empty()
    }

    pub(super) fn processors(&self) -> BTreeSet<Target> {
        targets(self.views()).iter().flat_map(Target::processors).collect()
    }

    /// A finding about what is at `at`: in the kernel if there is one, else in the pattern.
    pub(super) fn finding(
        &self,
        severity: Severity,
        rule: &'static str,
        at: Loc,
        message: String,
    ) -> Diagnostic {
        match self {
            Self::Pattern(site) => site.finding(severity, rule, at, message),
            Self::Pair(site, kernel) => {
                let selected =
                    site.pattern.kernel().map_or(site.pattern.at, |descriptor| descriptor.at);
                kernel.against(
                    site.finding(severity, rule, selected, message),
                    at,
                    format!("here, in @{}", kernel.name()),
                )
            }
            Self::Function(kernel) => kernel.finding(severity, rule, at, message),
        }
    }

    /// One finding for each complaint that `test` has about some of its processors. The message is
    /// those processors and then the complaint.
    pub(super) fn fit(
        &self,
        program: &Program<'a>,
        (severity, rule, at): (Severity, &'static str, Loc),
        test: impl Fn(&Target, &Facts) -> Option<String>,
    ) -> Vec<Diagnostic> {
        let mut complaints: BTreeMap<String, Vec<Target>> = BTreeMap::new();
        for processor in self.processors() {
            if let Some(complaint) =
                program.oracle.facts(&processor).and_then(|facts| test(&processor, facts))
            {
                complaints.entry(complaint).or_default().push(processor);
            }
        }
        let finding = |(complaint, processors): (String, Vec<Target>)| {
            let served = targets(self.views())
                .into_iter()
                .filter(|t| t.processors().iter().any(|p| processors.contains(p)));
            self.finding(severity, rule, at, format!("on {}, {complaint}", join(&processors)))
                .targets(served)
        };
        complaints.into_iter().map(finding).collect()
    }
}

/// Says, once for each file, which of its targets the rules of fit could not be applied to.
pub(super) fn unchecked(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut files: BTreeMap<_, BTreeSet<Option<&Target>>> = BTreeMap::new();
    let mut skipped: BTreeMap<&Target, Vec<Target>> = BTreeMap::new();
    for launch in program.launches().iter().filter(|launch| launch.has_demands(program)) {
        let id = match launch {
            Launch::Pattern(site) | Launch::Pair(site, _) => site.id,
            Launch::Function(kernel) => kernel.id,
        };
        for target in launch.views().iter().map(|view| view.target.as_ref()) {
            let processors = target.map(Target::processors).unwrap_or_default();
            let (known, unknown): (Vec<_>, _) =
                processors.into_iter().partition(|p| program.oracle.facts(p).is_some());
            if known.is_empty() {
                files.entry(id).or_default().insert(target);
            } else if !unknown.is_empty() {
                skipped.extend(target.map(|generic| (generic, unknown)));
            }
        }
    }
    let release = &program.oracle.release;
    let mut findings = Vec::new();
    for (id, target) in
        files.iter().flat_map(|(id, targets)| targets.iter().map(move |target| (*id, *target)))
    {
        let source = program.source(id);
        let (scope, why) = match target {
            Some(target) => (target.to_string(), format!("IREE {release} does not know {target}")),
            None => (
                "other devices".into(),
                "it names no target, so it is offered to every device".into(),
            ),
        };
        let finding = Diagnostic::warning(
            UNCHECKED,
            format!("cannot check that {} fits {scope}", source.path),
        );
        findings.push(finding.at(Place::file(source)).targets(target.cloned()).note(why));
    }
    findings.extend(skipped.into_iter().map(|(generic, members)| {
        let message = format!(
            "{generic} was checked without {}, which IREE {release} cannot compile for",
            join(&members)
        );
        Diagnostic::new(Severity::Note, UNCHECKED, message).targets(members)
    }));
    findings
}
