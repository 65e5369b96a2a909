//! The `lower` level: each pattern compiles to a code object for its targets, with its kernel in it.

mod budget;
mod job;
pub(crate) mod run;

use crate::check::{Kernel, Program, Site};
use crate::report::KernelUsage;
use crate::session::Session;
use job::Job;
use std::collections::BTreeSet;
use std::sync::OnceLock;
use ukembed_catalog::{Diagnostic, Result, Target};
use ukembed_iree::probe::Probe;

pub(crate) const RULES: [&str; 4] = [job::FAILS, job::DROPPED, budget::SPILL, budget::BUDGET];

/// A pattern with one of its kernels.
struct Pair<'p, 'a> {
    site: &'p Site<'a>,
    kernel: &'p Kernel<'a>,
    probes: Vec<Probe>,
    /// The kernel's text, which is needed only when a probe is not in the cache.
    text: OnceLock<Option<String>>,
}

pub(crate) fn lower(
    session: &Session<'_>,
    program: &Program<'_>,
    findings: &mut Vec<Diagnostic>,
) -> Result<Vec<KernelUsage>> {
    let mut pairs = Vec::new();
    // A pattern with an error would fail again here, for the same reason.
    for site in program.sites.iter().filter(|site| !site.is_faulty) {
        let why_not = |why| {
            site.unchecked(site.pattern.at, format!("{} was not lowered: {why}", site.label()))
        };
        if site.kernels.is_empty() && site.config.is_some() && site.kernel_files.is_empty() {
            findings.push(why_not("it selects no MLIR kernel".into()));
        }
        for kernel in &site.kernels {
            match Probe::all(site.pattern, kernel.function) {
                Ok(probes) => pairs.push(Pair { site, kernel, probes, text: OnceLock::new() }),
                Err(why) => findings.push(why_not(why)),
            }
        }
    }
    let mut jobs = Vec::new();
    for pair in &pairs {
        let processors: BTreeSet<_> = pair
            .kernel
            .views
            .iter()
            .flat_map(|view| &view.target)
            .flat_map(Target::processors)
            .collect();
        // `check` has said which of them IREE does not know.
        for (processor, facts) in
            processors.into_iter().filter_map(|p| Some((p.clone(), program.oracle.facts(&p)?)))
        {
            jobs.push(Job { pair, facts, processor });
        }
    }
    let mut usages = Vec::new();
    for (job, outcome) in
        jobs.iter().zip(session.map("Compiling probes", &jobs, |job| job.run(session))?)
    {
        let Pair { site, kernel, .. } = job.pair;
        findings.extend(outcome.findings);
        if let Some(usage) = outcome.usage {
            findings.extend(budget::check(job, &usage, &program.selection.catalog.manifest));
            let (file, pattern) = (kernel.source.path.clone(), site.pattern.name.clone());
            usages.push(KernelUsage {
                kernel: kernel.name().into(),
                file,
                pattern,
                target: job.processor.clone(),
                usage,
            });
        }
    }
    Ok(usages)
}
