//! From a selection to a report: with the tools, or from the lock.

use crate::allow::Allowances;
use crate::lock::{LOCK, Lock};
use crate::report::{UNCHECKED, Verdict};
use crate::session::Session;
use crate::{Level, Options, Report, atomic, check, lit, lower, parse};
use std::sync::Arc;
use ukembed_catalog::{
    Catalog, Diagnostic, Error, Place, Result, Selection, Severity, Source, TargetList,
};
use ukembed_iree::model::Module;
use ukembed_iree::{HOW_TO_GET_IREE, IREE_DIR, host};

/// Verifies with the real tools, whatever the lock says.
pub fn verify(selection: &Selection<'_>, options: &Options) -> Result<Report> {
    with_program(selection, options, &mut |_, _, _| Ok(()))
}

/// Further work on what `check` has read, which may add findings.
pub(crate) type Extra<'a> =
    &'a mut dyn FnMut(&Session<'_>, &check::Program<'_>, &mut Vec<Diagnostic>) -> Result<()>;

pub(crate) fn with_program(
    selection: &Selection<'_>,
    options: &Options,
    extra: Extra<'_>,
) -> Result<Report> {
    let run = Run::new(selection, options)?;
    if run.sources().next().is_none() {
        return Ok(run.report(None, Vec::new()));
    }
    run.with_tools(&Session::open(options)?, Vec::new(), extra)
}

/// Like [`verify`], but trusts a lock that matches, unless the caller named an IREE.
pub fn verify_unless_locked(selection: &Selection<'_>, options: &Options) -> Result<Report> {
    let run = Run::new(selection, options)?;
    let named = options.install_iree || host::path(IREE_DIR).is_some();
    let lock = Lock::read(selection.catalog)?;
    let path = selection.catalog.root.join(LOCK);
    let stale = |severity, why| {
        Diagnostic::new(
            severity,
            "lock",
            format!("{} does not cover this build: {why}", path.display()),
        )
        .help("`ukembed lock` verifies the catalog and renews it")
    };
    let why = match &lock {
        None => None,
        Some(Err(difference)) => Some(difference.clone()),
        Some(Ok(lock)) => {
            match lock.weakness(options.level, &run.allowances.everywhere, options.deny_warnings) {
                None if !named => return Ok(run.with_lock(lock)),
                weakness => weakness,
            }
        }
    };
    if run.sources().next().is_none() {
        return Ok(run.report(None, Vec::new()));
    }
    match (Session::try_open(options)?, why) {
        (Some(session), why) => {
            let is_outdated = |_: &String| matches!(lock, Some(Err(_)));
            run.with_tools(
                &session,
                why.filter(is_outdated).map(|why| stale(Severity::Note, why)).into_iter().collect(),
                &mut |_, _, _| Ok(()),
            )
        }
        (None, why) => {
            let lock = why.map_or(format!("There is no {}", path.display()), |why| {
                stale(Severity::Error, why).message
            });
            Err(Error::Setup(format!(
                "iree-opt was not found, and no lock can stand in for it\n{lock}.\n{HOW_TO_GET_IREE}"
            )))
        }
    }
}

/// Verifies the whole catalog and, if it passes, writes its lock.
pub fn write_lock(catalog: &Catalog, options: &Options) -> Result<Report> {
    let report = verify(&catalog.select(TargetList::All), options)?;
    if report.passed() {
        let unchecked = report.verdicts().filter(|(_, verdict)| *verdict == Verdict::Unchecked);
        let lock = Lock {
            ukembed: env!("CARGO_PKG_VERSION").into(),
            iree: report.iree_release.clone().unwrap_or_default(),
            level: options.level.name().into(),
            allow: Allowances::new(options, &catalog.manifest)?.everywhere,
            warnings: report.count(Severity::Warning) as u64,
            unchecked: unchecked.map(|(path, _)| path.into()).collect(),
            files: Lock::digests(catalog),
        };
        atomic::write_all(&[(catalog.root.join(LOCK), lock.to_string().into())])?;
    }
    Ok(report)
}

struct Run<'a> {
    selection: &'a Selection<'a>,
    options: &'a Options,
    allowances: Allowances,
}

impl<'a> Run<'a> {
    fn new(selection: &'a Selection<'a>, options: &'a Options) -> Result<Self> {
        Ok(Self {
            selection,
            options,
            allowances: Allowances::new(options, &selection.catalog.manifest)?,
        })
    }

    fn files(&self) -> impl Iterator<Item = &'a Arc<Source>> {
        self.selection.files().map(|file| &file.source)
    }

    fn tests(&self) -> impl Iterator<Item = &'a Arc<Source>> {
        self.selection
            .tests
            .iter()
            .map(|test| &test.source)
            .filter(|source| !lit::is_input(&source.path))
    }

    fn sources(&self) -> impl Iterator<Item = &'a Arc<Source>> {
        self.files().chain(self.tests())
    }

    fn with_tools(
        mut self,
        session: &Session<'_>,
        mut findings: Vec<Diagnostic>,
        extra: Extra<'_>,
    ) -> Result<Report> {
        let (selection, level) = (self.selection, self.options.level);
        let files: Vec<_> = self.files().collect();
        let verdicts = match level {
            Level::Lit => parse::parse_all(session, &files, "parse", |_| Vec::new())?,
            _ => parse::parse_all(session, &files, "module", |generic| {
                Module::to_bytes(&Module::read(generic))
            })?,
        };
        let (mut valid, mut kept) = (Vec::new(), Vec::new());
        for ((id, source), verdict) in selection.files.iter().zip(files).zip(verdicts) {
            findings.extend(self.allowances.read(source));
            match verdict {
                Ok(bytes) => {
                    valid.push(source);
                    kept.push((*id, bytes));
                }
                // Its RUN lines would only repeat the fault.
                Err(faults) => findings.extend(faults),
            }
        }
        let features = &selection.catalog.manifest.lit_features;
        findings.extend(lit::verify(session, features, &valid, &self.tests().collect::<Vec<_>>())?);
        let mut kernels = Vec::new();
        if level >= Level::Check {
            let modules = check::modules(selection, kept.into_iter(), &mut findings);
            let program =
                check::check(session, selection, &modules, &self.allowances, &mut findings)?;
            if level >= Level::Lower {
                kernels = lower::lower(session, &program, &mut findings)?;
            }
            extra(session, &program, &mut findings)?;
        }
        Ok(Report { kernels, ..self.report(Some(session.release()?), findings) })
    }

    fn with_lock(&self, lock: &Lock) -> Report {
        let unchecked =
            self.sources().filter(|source| lock.unchecked.contains(&source.path)).map(|source| {
                let message = format!("{} was partly unchecked when it was locked", source.path);
                Diagnostic::warning(UNCHECKED, message)
                    .at(Place::file(source))
                    .help("`ukembed verify` says what")
            });
        Report { locked: true, ..self.report(Some(lock.iree.clone()), unchecked.collect()) }
    }

    fn report(&self, iree_release: Option<String>, mut findings: Vec<Diagnostic>) -> Report {
        let Options { level, require_targets, deny_warnings, .. } = *self.options;
        let mut files: Vec<_> = self.sources().map(|source| source.path.clone()).collect();
        files.sort();
        findings.extend(self.selection.catalog.warnings.iter().cloned());
        findings.extend(self.selection.unserved(if require_targets {
            Severity::Error
        } else {
            Severity::Warning
        }));
        findings.sort_by_cached_key(|d| {
            d.place.as_ref().map(|at| (at.source.path.clone(), at.line, at.column))
        });

        let is_allowed = |d: &Diagnostic| {
            self.allowances.covers(d) && !(require_targets && d.rule == "unserved-target")
        };
        let (allowed, mut diagnostics): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(is_allowed);
        for warning in
            diagnostics.iter_mut().filter(|d| deny_warnings && d.severity == Severity::Warning)
        {
            warning.severity = Severity::Error;
            warning.notes.push("this is a warning, and warnings are denied".into());
        }
        Report {
            level,
            iree_release,
            locked: false,
            files,
            diagnostics,
            allowed,
            kernels: Vec::new(),
        }
    }
}
