//! The selected files' patterns and kernels, tied to their places and devices.

use super::link;
use super::oracle::Oracle;
use crate::report::UNCHECKED;
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};
use ukembed_catalog::{
    Diagnostic, FileId, Place, Selection, Severity, Source, Target, TargetList, View,
};
use ukembed_iree::ir::Loc;
use ukembed_iree::model::{Config, Family, Function, Module, Named, Pattern, Space};

pub(crate) struct Program<'a> {
    pub selection: &'a Selection<'a>,
    /// A file that failed to parse has none.
    pub modules: &'a BTreeMap<FileId, Module>,
    pub sites: Vec<Site<'a>>,
    pub oracle: Oracle,
    /// The string literals of the files that have no module.
    unread_strings: OnceLock<HashSet<Vec<u8>>>,
}

/// A pattern in its file.
pub(crate) struct Site<'a> {
    pub id: FileId,
    pub source: &'a Arc<Source>,
    pub pattern: &'a Pattern,
    pub space: Space,
    pub config: Option<Config>,
    pub views: Vec<&'a View>,
    /// For each view, the files that its annotation can mean there.
    pub kernel_files: Vec<(&'a View, Vec<FileId>)>,
    /// What its descriptor or its strategy leads to. Different devices may get different functions.
    pub kernels: Vec<Kernel<'a>>,
    /// Whether an error has been reported against it.
    pub is_faulty: bool,
}

/// A function in its file, and the devices for which it matters.
#[derive(Clone)]
pub(crate) struct Kernel<'a> {
    pub id: FileId,
    pub source: &'a Arc<Source>,
    pub function: &'a Function,
    pub views: Vec<&'a View>,
}

impl<'a> Program<'a> {
    pub(super) fn new(selection: &'a Selection<'a>, modules: &'a BTreeMap<FileId, Module>) -> Self {
        let mut program = Self {
            selection,
            modules,
            sites: Vec::new(),
            oracle: Oracle::default(),
            unread_strings: OnceLock::new(),
        };
        for (id, module) in modules {
            let (source, views) = (program.source(*id), program.views_of(*id));
            program.sites.extend(module.patterns.iter().map(|pattern| Site {
                id: *id,
                source,
                pattern,
                space: Space::of(pattern),
                config: pattern.config(),
                views: views.clone(),
                kernel_files: Vec::new(),
                kernels: Vec::new(),
                is_faulty: false,
            }));
        }
        link::link(&mut program);
        program
    }

    pub(crate) fn source(&self, id: FileId) -> &'a Arc<Source> {
        &self.selection.catalog.files[id].source
    }

    /// The views that the build is for. With a list of targets, other devices are not among them.
    pub(crate) fn views(&self) -> &'a [View] {
        let views = &self.selection.views;
        if self.selection.list == TargetList::All || views.len() == 1 { views } else { &views[1..] }
    }

    fn views_of(&self, id: FileId) -> Vec<&'a View> {
        self.views().iter().filter(|view| view.files.contains(&id)).collect()
    }

    /// Whether a file that was not read, because it was not selected or not valid, may select `kernel`.
    pub(super) fn is_named_elsewhere(&self, kernel: &Kernel<'_>) -> bool {
        let strings = self.unread_strings.get_or_init(|| {
            let files = self.selection.catalog.files.iter().enumerate();
            let unread = files.filter(|(id, _)| !self.modules.contains_key(id));
            unread.flat_map(|(_, file)| ukembed_catalog::strings(&file.source.bytes)).collect()
        });
        strings.contains(kernel.name().as_bytes())
    }

    /// Every function, for all the devices that get its file.
    pub(crate) fn functions(&self) -> impl Iterator<Item = Kernel<'a>> {
        self.modules.iter().flat_map(move |(id, module)| {
            let (source, views) = (self.source(*id), self.views_of(*id));
            module.functions.iter().map(move |function| Kernel {
                id: *id,
                source,
                function,
                views: views.clone(),
            })
        })
    }
}

pub(crate) fn targets(views: &[&View]) -> Vec<Target> {
    views.iter().filter_map(|view| view.target.clone()).collect()
}

/// A finding about the pattern or function that starts at `anchor`.
fn about(finding: Diagnostic, subject: Option<&str>, anchor: Place, views: &[&View]) -> Diagnostic {
    let subject = subject.map(String::from);
    Diagnostic { subject, anchors: vec![anchor], ..finding.targets(targets(views)) }
}

impl Site<'_> {
    pub(crate) fn place(&self, at: Loc) -> Place {
        let at = if at.line == 0 || self.pattern.is_relocated { self.pattern.at } else { at };
        Place::new(self.source, at.line, at.column)
    }

    /// An operand of the matched op, in words.
    pub(super) fn operand_name(&self, position: usize) -> String {
        let is_attention = self.pattern.family() == Some(Family::Attention);
        if Some(position + 1) == self.pattern.arity() && !is_attention {
            "the accumulator".into()
        } else {
            format!("operand {position}")
        }
    }

    /// The views in which its annotation leads to no file.
    pub(crate) fn views_without_kernel_file(&self) -> Vec<&View> {
        self.kernel_files
            .iter()
            .filter(|(_, files)| files.is_empty())
            .map(|(view, _)| *view)
            .collect()
    }

    /// Its name, for a message about something else.
    pub(crate) fn label(&self) -> String {
        match &self.pattern.name {
            Some(name) => format!("@{name}"),
            None => format!("the pattern at {}:{}", self.source.path, self.pattern.at.line),
        }
    }

    pub(crate) fn finding(
        &self,
        severity: Severity,
        rule: &'static str,
        at: Loc,
        message: impl Into<String>,
    ) -> Diagnostic {
        let finding = Diagnostic::new(severity, rule, message).at(self.place(at));
        about(finding, self.pattern.name.as_deref(), self.place(self.pattern.at), &self.views)
    }

    pub(crate) fn error(
        &self,
        rule: &'static str,
        at: Loc,
        message: impl Into<String>,
    ) -> Diagnostic {
        self.finding(Severity::Error, rule, at, message)
    }

    pub(crate) fn unchecked(&self, at: Loc, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Warning, UNCHECKED, at, message)
    }

    /// The first condition that might require more than the model shows.
    fn doubt(&self) -> Option<&Named> {
        let pattern = self.pattern;
        let is_native = |part: &&Named| {
            pattern.natives.iter().any(|native| native.at == part.at && !native.is_rewrite)
        };
        pattern.unmodelled.iter().find(|part| pattern.benefit.is_none() || is_native(part))
    }

    /// Reports that the pattern fails to require something, if that is certain.
    pub(crate) fn lacks(&self, fault: Diagnostic) -> Option<Diagnostic> {
        let unsure = |part: &Named| Diagnostic {
            severity: Severity::Warning,
            rule: UNCHECKED,
            message: format!("cannot tell whether {}", fault.message),
            help: None,
            ..fault
                .clone()
                .related(self.place(part.at), format!("ukembed does not model {}", part.name))
        };
        (!self.is_faulty).then(|| self.doubt().map_or(fault.clone(), unsure))
    }
}

impl Kernel<'_> {
    pub(crate) fn place(&self, at: Loc) -> Place {
        let at = if at.line == 0 || self.function.is_relocated { self.function.at } else { at };
        Place::new(self.source, at.line, at.column)
    }

    pub(crate) fn name(&self) -> &str {
        &self.function.name
    }

    /// Tells functions apart.
    pub(crate) fn key(&self) -> (FileId, &str) {
        (self.id, self.name())
    }

    pub(crate) fn finding(
        &self,
        severity: Severity,
        rule: &'static str,
        at: Loc,
        message: impl Into<String>,
    ) -> Diagnostic {
        let finding = Diagnostic::new(severity, rule, message).at(self.place(at));
        about(finding, Some(self.name()), self.place(self.function.at), &self.views)
    }

    /// Makes this kernel the other end of a pattern's finding. An `allow` on either accepts it.
    pub(crate) fn against(
        &self,
        finding: Diagnostic,
        at: Loc,
        label: impl Into<String>,
    ) -> Diagnostic {
        let mut finding = finding.targets(targets(&self.views)).related(self.place(at), label);
        finding.anchors.push(self.place(self.function.at));
        finding
    }

    /// Like [`against`](Self::against), showing the signature.
    pub(crate) fn signature(&self, finding: Diagnostic) -> Diagnostic {
        self.against(
            finding,
            self.function.at,
            format!("@{} takes ({})", self.name(), self.function.parameters.join(", ")),
        )
    }
}
