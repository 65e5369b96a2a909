//! From a file to lit's verdict on it.

use super::script::{Line, Script};
use super::shell::{self, Run};
use super::{Outcome, Verdict, reads, unchecked};
use crate::session::Session;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use ukembed_catalog::{Diagnostic, Error, Place, Result, Source};
use ukembed_iree::process::{End, excerpt};
use ukembed_iree::{filecheck, host, messages};

pub(super) struct Runner<'a> {
    session: &'a Session<'a>,
    features: &'a [String],
    filecheck: OnceLock<std::result::Result<PathBuf, String>>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(session: &'a Session<'a>, features: &'a [String]) -> Self {
        Self { session, features, filecheck: OnceLock::new() }
    }

    /// `parses` says that this is a catalog file which `iree-opt` has accepted. It needs no RUN
    /// line, and one that only parses it again needs no process.
    pub(super) fn run(&self, source: &Arc<Source>, parses: bool) -> Result<Outcome> {
        let outcome = |verdict, finding| Ok(Outcome { source: source.clone(), verdict, finding });
        let fault = |line: usize, message: &str| {
            Diagnostic::error("lit", message).at(Place::new(source, line, 0))
        };
        let text = source.text();
        if parses && !text.contains("RUN:") {
            return outcome(Verdict::Pass, None);
        }
        let script = match Script::parse(&text, self.features) {
            Ok(script) => script,
            Err(line) => return outcome(Verdict::Unresolved, Some(fault(line.number, &line.text))),
        };
        if script.commands.is_empty() && !parses {
            let fault = fault(0, &format!("the test {} has no RUN line", source.path));
            return outcome(
                Verdict::Unresolved,
                Some(fault.help("a file that tests only read goes in an `Inputs` folder")),
            );
        }
        if let Some(line) = &script.unsupported {
            return outcome(
                Verdict::Unsupported,
                Some(unchecked(source, line.number, &format!("it says `{}`", line.text))),
            );
        }

        let is_proven =
            parses && script.commands.iter().all(|command| reads::only_parses(&command.text));
        let failure = if is_proven { None } else { self.execute(source, &text, &script)? };
        match (failure, script.xfail) {
            (None, None) => outcome(Verdict::Pass, None),
            (None, Some(line)) => outcome(
                Verdict::XPass,
                Some(fault(line.number, "its RUN lines pass, and XFAIL says that they fail")),
            ),
            (Some(run), _) if matches!(run.end, End::TimedOut(_)) => {
                let fault = failed(source, &script.commands, &run);
                outcome(
                    Verdict::Timeout,
                    Some(fault.help("raise the limit with `--timeout` or `Build::timeout`")),
                )
            }
            (Some(_), Some(_)) => outcome(Verdict::XFail, None),
            (Some(run), None) => {
                outcome(Verdict::Fail, Some(failed(source, &script.commands, &run)))
            }
        }
    }

    /// Runs the commands, and returns the run if it failed.
    fn execute(&self, source: &Source, text: &str, script: &Script) -> Result<Option<Run>> {
        let Session { tools, cache, .. } = self.session;
        let commands = &script.commands;
        let filecheck = commands.iter().any(|command| command.text.contains("FileCheck"));
        let filecheck = filecheck.then(|| self.filecheck()).transpose()?;
        let key = commands
            .iter()
            .all(|command| reads::is_self_contained(&command.text, text))
            .then(|| {
                // Tools print the file's path, and a CHECK line can match it.
                let path = std::path::absolute(&source.disk).unwrap_or_default();
                let context = format!("{path:?} {commands:?} {:?}", filecheck.map(host::stamp));
                cache.key("lit", &[source.sha256(), context.as_bytes()])
            });
        if key.as_ref().is_some_and(|key| cache.get(key).is_some()) {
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
            return Err(Error::Setup(format!(
                "{} changed while its RUN lines ran; try again",
                source.disk.display()
            )));
        }
        if run.end != End::Exited(0) {
            self.session.check_health()?;
            return Ok(Some(run));
        }
        key.inspect(|key| cache.put(key, b""));
        Ok(None)
    }

    fn filecheck(&self) -> Result<&Path> {
        let found = self.filecheck.get_or_init(|| filecheck::find(Some(self.session.tools.dir())));
        found.as_deref().map_err(|why| Error::Setup(why.clone()))
    }
}

/// Points at the line that a tool complained of, or else at the RUN line.
fn failed(source: &Arc<Source>, commands: &[Line], run: &Run) -> Diagnostic {
    let command = Place::new(source, commands.get(run.reached).map_or(0, |line| line.number), 0);
    let summary = format!("this RUN line {}", run.end);
    let mut found = messages(&run.output).into_iter();
    let mut fault =
        match found.find(|message| message.is_error && Path::new(&message.file) == source.disk) {
            Some(message) => Diagnostic::error("lit", message.text)
                .at(Place::new(source, message.line, message.column))
                .related(command, summary),
            None => Diagnostic::error("lit", summary).at(command),
        };
    fault.notes.extend(
        (!run.output.trim().is_empty()).then(|| format!("it printed:\n{}", excerpt(&run.output))),
    );
    fault
}
