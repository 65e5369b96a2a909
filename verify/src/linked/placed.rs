//! A pattern or a function in its file, and findings about them.

use crate::coverage::Item;
use std::cmp::Reverse;
use std::sync::Arc;
use ukembed_catalog::{FileId, View};
use ukembed_diagnostics::{Diagnostic, Place, Rule, Severity, Source, Target, join};
use ukembed_model::ir::Loc;
use ukembed_model::{ConditionId, Family, Function, Pattern, Space};

pub struct PlacedPattern<'a> {
    pub id: usize,
    pub file: FileId,
    pub source: &'a Arc<Source>,
    pub pattern: &'a Pattern,
    /// Whether it is a PDL pattern in a module within the file's own.
    pub is_nested: bool,
    pub space: Space,
    pub views: Vec<&'a View>,
    /// For each view, the files that its kernel may be in there. Empty if it refers to no file.
    pub kernel_files: Vec<(&'a View, Vec<FileId>)>,
    /// What its descriptor or its strategy leads to. Different devices may get different functions.
    pub kernels: Vec<PlacedFunction<'a>>,
}

/// A function in its file, and the devices for which it matters.
pub struct PlacedFunction<'a> {
    pub id: usize,
    pub file: FileId,
    pub source: &'a Arc<Source>,
    pub function: &'a Function,
    pub views: Vec<&'a View>,
}

/// A pattern with one of its kernels.
#[derive(Clone, Copy)]
pub struct Pair<'p, 'a> {
    pub placed: &'p PlacedPattern<'a>,
    pub kernel: &'p PlacedFunction<'a>,
}

pub fn targets(views: &[&View]) -> Vec<Target> {
    views.iter().filter_map(|view| view.target.clone()).collect()
}

/// The PDL patterns that a view gets, in the order in which IREE tries them.
pub fn by_benefit<'p, 'a>(
    patterns: &[&'p PlacedPattern<'a>],
    view: &View,
) -> Vec<&'p PlacedPattern<'a>> {
    let mut tried = patterns.to_vec();
    tried.retain(|placed| placed.pattern.is_pdl() && view.files.contains(&placed.file));
    tried.sort_by_cached_key(|placed| Reverse(placed.pattern.benefit()));
    tried
}

/// A finding about the pattern or function that starts at `anchor`.
fn about(finding: Diagnostic, subject: Option<&str>, anchor: Place, views: &[&View]) -> Diagnostic {
    let subject = subject.map(String::from);
    Diagnostic { subject, anchors: vec![anchor], ..finding.targets(targets(views)) }
}

/// `at`, or where that is not known the start of what it is in.
fn place(source: &Arc<Source>, at: Loc, start: Loc) -> Place {
    let at = if at.is_known() { at } else { start };
    Place::new(source, at.line, at.column)
}

impl<'a> PlacedPattern<'a> {
    pub fn pairs(&self) -> impl Iterator<Item = Pair<'_, 'a>> {
        self.kernels.iter().map(|kernel| Pair { placed: self, kernel })
    }

    pub fn with_space(&self) -> (&Pattern, &Space) {
        (self.pattern, &self.space)
    }

    /// Whether its kernel is one that its lowering strategy finds in its own file.
    pub fn calls_own_kernel(&self) -> bool {
        let descriptor = self.pattern.descriptor();
        let called = self.pattern.strategy_kernel();
        called.is_some_and(|called| descriptor.is_none_or(|named| named.function == called.name))
    }

    /// The views in which its annotation leads to no file.
    pub fn views_without_kernel_file(&self) -> Vec<&'a View> {
        let without = self.kernel_files.iter().filter(|(_, files)| files.is_empty());
        without.map(|(view, _)| *view).collect()
    }

    pub fn place(&self, at: Loc) -> Place {
        place(self.source, at, self.pattern.at)
    }

    pub fn start(&self) -> Place {
        self.place(self.pattern.at)
    }

    pub fn place_of(&self, condition: ConditionId) -> Place {
        self.place(self.pattern.place_of(condition))
    }

    /// An operand of the matched op, in words.
    pub fn operand_name(&self, position: usize) -> String {
        let pattern = self.pattern;
        let has_one_accumulator = pattern.family() != Some(Family::Attention)
            && pattern.result_count().is_none_or(|count| count == 1);
        if has_one_accumulator && Some(position + 1) == pattern.operand_count() {
            "the accumulator".into()
        } else {
            format!("operand {position}")
        }
    }

    /// Its name, for a message about something else.
    pub fn label(&self) -> String {
        match &self.pattern.name {
            Some(name) => format!("@{name}"),
            None => format!("the pattern at {}", self.item().name),
        }
    }

    /// One with no name goes by its place.
    pub fn item(&self) -> Item {
        let by_place = || format!("{}:{}", self.source.path, self.pattern.at.line);
        Item {
            name: self.pattern.name.clone().unwrap_or_else(by_place),
            file: self.source.path.clone(),
        }
    }

    pub fn finding(&self, severity: Severity, rule: Rule, at: Loc, message: String) -> Diagnostic {
        let finding = Diagnostic::new(severity, rule, message).at(self.place(at));
        about(finding, self.pattern.name.as_deref(), self.start(), &self.views)
    }

    pub fn error(&self, rule: Rule, at: Loc, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Error, rule, at, message.into())
    }

    /// An error at one of its conditions.
    pub fn error_in(&self, rule: Rule, id: ConditionId, message: impl Into<String>) -> Diagnostic {
        self.error(rule, self.pattern.place_of(id), message)
    }

    pub fn unchecked(&self, at: Loc, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Warning, Rule::Unchecked, at, message.into())
    }

    /// Makes this pattern the other end of a finding. An `allow` on either end accepts it.
    pub fn against(&self, mut finding: Diagnostic, at: Loc, label: &str) -> Diagnostic {
        finding.anchors.push(self.start());
        finding.related(self.place(at), label)
    }

    /// `fault` says that the pattern fails to require something. If a condition that is not
    /// modelled may require it, that becomes an `unchecked` warning.
    pub fn unless_unmodelled(&self, fault: Diagnostic) -> Diagnostic {
        let mut unmodelled = self.pattern.unmodelled_conditions();
        let Some((id, condition)) =
            unmodelled.find(|(_, condition)| condition.may_require_anything)
        else {
            return fault;
        };
        Diagnostic {
            severity: Severity::Warning,
            rule: Rule::Unchecked,
            message: format!("cannot tell whether {}", fault.message),
            help: None,
            ..fault.related(self.place_of(id), format!("ukembed does not model {}", condition.what))
        }
    }
}

impl PlacedFunction<'_> {
    pub fn name(&self) -> &str {
        &self.function.name
    }

    pub fn item(&self) -> Item {
        Item { name: self.name().into(), file: self.source.path.clone() }
    }

    pub fn place(&self, at: Loc) -> Place {
        place(self.source, at, self.function.at)
    }

    pub fn start(&self) -> Place {
        self.place(self.function.at)
    }

    pub fn finding(&self, severity: Severity, rule: Rule, at: Loc, message: String) -> Diagnostic {
        let finding = Diagnostic::new(severity, rule, message).at(self.place(at));
        about(finding, Some(self.name()), self.start(), &self.views)
    }

    /// An error about the function as a whole.
    pub fn error(&self, rule: Rule, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Error, rule, self.function.at, message.into())
    }

    /// Moves a finding about this kernel here from the pattern that selects it, which stays as its other end.
    pub fn as_first_place(&self, mut finding: Diagnostic, at: Loc) -> Diagnostic {
        let selected_at = finding.place.replace(self.place(at));
        finding
            .related
            .extend(selected_at.map(|place| (place, "the pattern that selects it".into())));
        finding.anchors.push(self.start());
        finding.targets(targets(&self.views))
    }

    /// Makes this kernel the other end of a finding. An `allow` on either end accepts it.
    pub fn against(&self, finding: Diagnostic, at: Loc, label: impl Into<String>) -> Diagnostic {
        let mut finding = finding.targets(targets(&self.views)).related(self.place(at), label);
        finding.anchors.push(self.start());
        finding
    }
}

impl Pair<'_, '_> {
    /// Where the pattern selects the kernel.
    pub fn selected_at(&self) -> Loc {
        self.placed.pattern.kernel().map_or(self.placed.pattern.at, |descriptor| descriptor.at)
    }

    /// An error in the pattern, beside the kernel's signature.
    pub fn error(&self, rule: Rule, at: Loc, message: String) -> Diagnostic {
        let PlacedFunction { function, .. } = self.kernel;
        let label = format!("@{} takes ({})", function.name, join(&function.parameters));
        self.kernel.against(self.placed.error(rule, at, message), function.at, label)
    }

    /// An `unchecked` warning, which an `allow` on either of the two accepts.
    pub fn unchecked(&self, at: Loc, message: impl Into<String>) -> Diagnostic {
        let mut warning = self.placed.unchecked(at, message).targets(targets(&self.kernel.views));
        warning.anchors.push(self.kernel.start());
        warning
    }

    /// Whether the op adds to its accumulator, and the kernel does not.
    pub fn ignores_accumulator(&self) -> bool {
        self.placed.pattern.accumulates() && !self.kernel.function.reads_last_parameter
    }
}
