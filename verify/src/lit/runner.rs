//! From a file to lit's verdict on it.

use super::built_ins::BuiltIns;
use super::reads;
use super::script::{Line, Script};
use super::shell::{self, Run};
use crate::cache::Key;
use crate::options::RAISE_TIMEOUT;
use crate::session::Session;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use ukembed_catalog::named_files;
use ukembed_diagnostics::{Diagnostic, Error, Place, Result, Rule, Source};
use ukembed_host::env;
use ukembed_host::process::{End, cut_line, excerpt};
use ukembed_iree::{filecheck, messages};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    XFail,
    Unsupported,
    Unresolved,
    Timeout,
    Fail,
    XPass,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::XFail => "XFAIL",
            Self::Unsupported => "UNSUPPORTED",
            Self::Unresolved => "UNRESOLVED",
            Self::Timeout => "TIMEOUT",
            Self::Fail => "FAIL",
            Self::XPass => "XPASS",
        }
    }

    pub fn is_failure(self) -> bool {
        self > Self::Unsupported
    }
}

#[derive(Debug)]
pub struct TestResult {
    pub source: Arc<Source>,
    pub verdict: Verdict,
    /// Why it failed or was not run.
    pub finding: Option<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Test,
    /// A catalog file that `iree-opt` has accepted. It needs no RUN line, and one that only parses
    /// it again needs no process.
    ParsedFile,
}

pub(super) struct Runner<'a> {
    session: &'a Session<'a>,
    features: &'a [String],
    /// `None` for tests that belong to no catalog.
    built_ins: Option<BuiltIns<'a>>,
    filecheck: OnceLock<ukembed_host::Result<PathBuf>>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        session: &'a Session<'a>,
        features: &'a [String],
        built_ins: Option<BuiltIns<'a>>,
    ) -> Self {
        Self { session, features, built_ins, filecheck: OnceLock::new() }
    }

    pub(super) fn run(&self, source: &Arc<Source>, role: Role) -> Result<TestResult> {
        let (verdict, finding) = self.judge(source, role)?;
        Ok(TestResult { source: source.clone(), verdict, finding })
    }

    fn judge(&self, source: &Arc<Source>, role: Role) -> Result<(Verdict, Option<Diagnostic>)> {
        let fault = |line: usize, message: &str| {
            Diagnostic::error(Rule::Lit, message).at(Place::new(source, line, 0))
        };
        let text = source.text();
        if role == Role::ParsedFile && !text.contains("RUN:") {
            return Ok((Verdict::Pass, None));
        }
        let mut script = match Script::parse(&text, self.features) {
            Ok(script) => script,
            Err(line) => return Ok((Verdict::Unresolved, Some(fault(line.number, &line.text)))),
        };
        if script.commands.is_empty() && role == Role::Test {
            let fault = fault(0, &format!("the test {} has no RUN line", source.path));
            let fault = fault.help("a file that tests only read goes in an `Inputs` folder");
            return Ok((Verdict::Unresolved, Some(fault)));
        }
        if let Some(line) = &script.unsupported {
            return Ok((Verdict::Unsupported, Some(not_run(source, line))));
        }
        if let Some(built_ins) = &self.built_ins
            && let Some((position, warning)) =
                built_ins.first_misleading(source, &script.commands)?
        {
            // The lines before it can still show a fault, unless the whole is meant to fail.
            script.commands.truncate(position);
            if position > 0
                && script.xfail.is_none()
                && let Some(run) = self.execute(source, &text, &script)?
            {
                return Ok((Verdict::Fail, Some(failed(source, &script.commands, &run))));
            }
            return Ok((Verdict::Unsupported, Some(warning)));
        }

        let is_proven = role == Role::ParsedFile
            && script.commands.iter().all(|command| reads::only_parses(&command.text));
        let failure = if is_proven { None } else { self.execute(source, &text, &script)? };
        Ok(match (failure, script.xfail) {
            (None, None) => (Verdict::Pass, None),
            (None, Some(line)) => {
                let fault = fault(line.number, "its RUN lines pass, and XFAIL says that they fail");
                (Verdict::XPass, Some(fault))
            }
            (Some(run), _) if matches!(run.end, End::TimedOut(_)) => {
                (Verdict::Timeout, Some(failed(source, &script.commands, &run).help(RAISE_TIMEOUT)))
            }
            (Some(_), Some(_)) => (Verdict::XFail, None),
            (Some(run), None) => (Verdict::Fail, Some(failed(source, &script.commands, &run))),
        })
    }

    /// Runs the commands, and returns the run if it failed.
    fn execute(&self, source: &Source, text: &str, script: &Script) -> Result<Option<Run>> {
        let (Session { tools, cache, .. }, commands) = (self.session, &script.commands);
        let uses_filecheck = commands.iter().any(|command| command.text.contains("FileCheck"));
        let filecheck = if uses_filecheck { Some(self.filecheck()?) } else { None };
        let key = self.key(source, text, commands, filecheck);
        if key.as_ref().is_some_and(|key| cache.get_bytes(key).is_some()) {
            return Ok(None);
        }

        // The commands read the disk, where an edit could be made and undone while they run.
        let modified = || source.disk.metadata().and_then(|metadata| metadata.modified()).ok();
        let before = modified();
        let mut run = shell::run(tools, filecheck, &source.disk, commands)?;
        for _ in 0..script.retries {
            if matches!(run.end, End::Exited(1..)) {
                run = shell::run(tools, filecheck, &source.disk, commands)?;
            }
        }
        let after = std::fs::read(&source.disk).map_err(Error::io("read", &source.disk))?;
        if after != source.bytes || modified() != before {
            let file = source.disk.display();
            return Err(Error::Setup(format!("{file} changed while its RUN lines ran; try again")));
        }
        if run.end != End::Exited(0) {
            self.session.check_health()?;
            return Ok(Some(run));
        }
        if let Some(key) = &key {
            cache.put_bytes(key, b"");
        }
        Ok(None)
    }

    /// `None` if the commands may read something that no key would cover.
    fn key(
        &self,
        source: &Source,
        text: &str,
        commands: &[Line],
        filecheck: Option<&Path>,
    ) -> Option<Key> {
        if !commands.iter().all(|command| reads::is_self_contained(&command.text, text)) {
            // So that a build runs again when one of them changes.
            for path in named_files::read_by_run_lines(source) {
                env::stamp(&source.disk.with_file_name(path));
            }
            return None;
        }
        // Tools print the file's path, and a CHECK line can match it.
        let path = std::path::absolute(&source.disk).unwrap_or_default();
        let context = format!("{path:?} {commands:?} {:?}", filecheck.map(env::stamp));
        Some(self.session.cache.key("lit", &[source.sha256(), context.as_bytes()]))
    }

    fn filecheck(&self) -> Result<&Path> {
        let found = self.filecheck.get_or_init(|| filecheck::find(Some(&self.session.tools)));
        found.as_deref().map_err(|why| why.clone().into())
    }
}

fn not_run(source: &Arc<Source>, line: &Line) -> Diagnostic {
    let message = format!("the RUN lines of {} were not run: it says `{}`", source.path, line.text);
    Diagnostic::warning(Rule::Unchecked, message)
        .at(Place::new(source, line.number, 0))
        .help("declare the features that hold under `[lit]` in ukembed.toml, or with `ukembed lit --feature`")
}

/// Points at the line that a tool complained of, or else at the RUN line.
fn failed(source: &Arc<Source>, commands: &[Line], run: &Run) -> Diagnostic {
    let command = Place::new(source, commands.get(run.reached).map_or(0, |line| line.number), 0);
    let summary = format!("this RUN line {}", run.end);
    let mut found = messages(&run.output).into_iter();
    let mut fault =
        match found.find(|message| message.is_error && Path::new(&message.file) == source.disk) {
            Some(message) => Diagnostic::error(Rule::Lit, cut_line(&message.text))
                .at(Place::new(source, message.line, message.column))
                .related(command, summary),
            None => Diagnostic::error(Rule::Lit, summary).at(command),
        };
    fault.notes.extend(
        (!run.output.trim().is_empty()).then(|| format!("it printed:\n{}", excerpt(&run.output))),
    );
    fault
}
