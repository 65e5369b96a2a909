//! One pattern's probes, for one processor.

use super::{Pair, run};
use crate::report::UNCHECKED;
use crate::session::Session;
use crate::{Level, atomic, cache};
use ukembed_catalog::{Diagnostic, Error, Result, Severity, Target, hex, sha256};
use ukembed_iree::ir::Loc;
use ukembed_iree::probe::Probe;
use ukembed_iree::process::{End, Output};
use ukembed_iree::{Facts, KERNEL, Lowered, Usage, holds_kernel, messages};

pub(super) const FAILS: &str = "lowering";
pub(super) const DROPPED: &str = "kernel-dropped";

/// The most that the folder of failed probes holds.
const KEPT_BYTES: u64 = 64 << 20;

pub(super) struct Job<'p, 'a> {
    pub pair: &'p Pair<'p, 'a>,
    pub processor: Target,
    pub facts: &'p Facts,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub usage: Option<Usage>,
    pub findings: Vec<Diagnostic>,
}

impl Job<'_, '_> {
    /// Stops at the first probe that has an error or was not lowered. The rest would repeat it, and
    /// where IREE has dropped the kernel its own code for a large probe can take all memory.
    pub(super) fn run(&self, session: &Session<'_>) -> Result<Outcome> {
        let mut all = Outcome::default();
        for probe in &self.pair.probes {
            let Outcome { usage, findings } = self.probe(session, probe)?;
            let is_over = usage.is_none() || findings.iter().any(Diagnostic::is_error);
            all.usage = all.usage.into_iter().chain(usage).reduce(|a, b| a.max(&b));
            let is_new =
                |finding: &Diagnostic| all.findings.iter().all(|known| known.rule != finding.rule);
            all.findings.extend(findings.into_iter().filter(is_new).collect::<Vec<_>>());
            if is_over {
                break;
            }
        }
        Ok(all)
    }

    fn probe(&self, session: &Session<'_>, probe: &Probe) -> Result<Outcome> {
        let Pair { site, kernel, text, .. } = self.pair;
        let program = |kernel: &str| probe.program(site.pattern, kernel, self.facts);
        let question =
            format!("{} {:?} {:?}", program(kernel.name()), probe.sizes, session.options.level);
        let key = session.cache.key("probe", &[kernel.source.sha256(), question.as_bytes()]);
        if let Some(usage) = session.cache.get(&key).and_then(|bytes| Usage::from_bytes(&bytes)) {
            return Ok(Outcome { usage: Some(usage), findings: Vec::new() });
        }
        let alone = |finding| Ok(Outcome { usage: None, findings: vec![finding] });
        let unchecked = |why: &str| {
            self.finding(
                Severity::Warning,
                UNCHECKED,
                format!("`{}` was not lowered for {}", kernel.name(), self.processor),
            )
            .note(why)
        };
        let text = match text.get() {
            Some(text) => text,
            None => {
                let read = session.function_text(kernel.source, kernel.name(), KERNEL)?;
                text.get_or_init(|| read)
            }
        };
        let Some(text) = text.as_ref().filter(|text| holds_kernel(text)) else {
            return alone(unchecked(
                "its ops carry locations of their own, so they could not be found again in the result",
            ));
        };

        let program = program(text);
        let fault = match session
            .tools
            .lower(self.processor.as_str(), &program)
            .map_err(Error::Setup)?
        {
            Lowered::Unusable(why) => {
                return alone(unchecked(&format!(
                    "IREE {} cannot take ukembed's probe:\n{why}",
                    session.release()?
                )));
            }
            Lowered::Failed(output) => self.failure(&output),
            Lowered::Compiled { usage, has_kernel, .. }
                if !has_kernel || (usage.matrix_instructions.is_empty() && self.multiplies()) =>
            {
                let message = format!(
                    "`{}` is not in the code that IREE made for {}",
                    kernel.name(),
                    self.processor
                );
                self.finding(Severity::Error, DROPPED, message).help("IREE ignored the descriptor, or nothing that the kernel computes reaches its result")
            }
            Lowered::Compiled { usage, ir, .. } => {
                let findings = if session.options.level >= Level::Run {
                    run::check(self, probe, &ir)?
                } else {
                    Vec::new()
                };
                if findings.is_empty() {
                    session.cache.put(&key, &usage.to_bytes());
                }
                return Ok(Outcome { usage: Some(usage), findings });
            }
        };
        alone(self.keep(session, probe, &program, fault)?)
    }

    /// Whether the kernel's own body holds a matrix instruction.
    fn multiplies(&self) -> bool {
        let function = self.pair.kernel.function;
        function.intrinsics.iter().any(|intrinsic| intrinsic.at != function.at)
    }

    pub(super) fn finding(
        &self,
        severity: Severity,
        rule: &'static str,
        message: String,
    ) -> Diagnostic {
        self.finding_at(severity, rule, message, None)
    }

    /// `inside` is the line of the kernel that is to blame, if one is.
    fn finding_at(
        &self,
        severity: Severity,
        rule: &'static str,
        message: String,
        inside: Option<Loc>,
    ) -> Diagnostic {
        let Pair { site, kernel, .. } = self.pair;
        let selected =
            site.pattern.descriptor().map_or(site.pattern.at, |descriptor| descriptor.at);
        let (at, label) =
            inside.map_or((kernel.function.at, "the kernel"), |at| (at, "here, in the kernel"));
        kernel
            .against(site.finding(severity, rule, selected, message), at, label)
            .targets([self.processor.clone()])
    }

    fn failure(&self, output: &Output) -> Diagnostic {
        let found = messages(&output.stderr);
        let inside = found
            .iter()
            .find(|message| message.file == KERNEL)
            .map(|m| Loc { line: m.line, column: m.column });
        let complaint = output
            .stderr
            .lines()
            .find_map(|line| line.split_once("error: ").or(line.split_once("LLVM ERROR: ")));
        let cause = complaint.map_or(format!("iree-compile {}", output.end), |(_, text)| {
            text.chars().take(300).collect()
        });
        let message = format!(
            "`{}` does not compile for {}: {cause}",
            self.pair.kernel.name(),
            self.processor
        );
        let fault = self.finding_at(Severity::Error, FAILS, message, inside);
        match output.end {
            End::TimedOut(_) => fault.help("raise the limit with `--timeout` or `Build::timeout`"),
            End::Crashed(_) if complaint.is_some() => {
                fault.note(format!("iree-compile {}", output.end))
            }
            _ => fault,
        }
    }

    /// Saves the probe, and tells in `fault` how to compile it again.
    fn keep(
        &self,
        session: &Session<'_>,
        probe: &Probe,
        program: &str,
        fault: Diagnostic,
    ) -> Result<Diagnostic> {
        let site = self.pair.site;
        // Named for its pattern and not for its content, so that each edit does not leave another.
        let origin = sha256(
            format!("{:?} {}", std::path::absolute(&site.source.disk).ok(), site.label())
                .as_bytes(),
        );
        let kernel: String = self
            .pair
            .kernel
            .name()
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || *c == '_')
            .take(80)
            .collect();
        let name = format!("{kernel}-{}-{}-{}.mlir", self.processor, probe.name, hex(&origin[..4]));
        let folder =
            session.options.cache_dir().unwrap_or_else(std::env::temp_dir).join("ukembed-probes");
        let path = folder.join(name);
        let fault = fault.note(format!("with {}", probe.describe()));
        // Written even if unchanged, so that the probes of this run are the last to be trimmed.
        let kept =
            atomic::stage(&path, program.as_bytes()).and_then(|file| Ok(file.persist(&path)?));
        if let Err(why) = kept {
            return Ok(
                fault.note(format!("the probe could not be kept in {}: {why}", folder.display()))
            );
        }
        cache::trim(&folder, KEPT_BYTES, |name| name.ends_with(".mlir"));
        let words =
            session.tools.lower_command(self.processor.as_str(), &path).map_err(Error::Setup)?;
        Ok(fault.note(format!(
            "to compile it again: {}",
            shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
        )))
    }
}
