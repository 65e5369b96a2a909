//! The `check` level: patterns, kernels and targets agree with each other.

mod launch;
mod link;
mod oracle;
mod places;
mod program;
mod rules;

pub(crate) use program::{Kernel, Program, Site};
pub(crate) use rules::ids;

use crate::allow::Allowances;
use crate::report::UNCHECKED;
use crate::session::Session;
use std::collections::BTreeMap;
use ukembed_catalog::{Diagnostic, FileId, Place, Result, Selection};
use ukembed_iree::model::Module;

/// The modules that could be read, from what was kept of each valid file.
pub(crate) fn modules(
    selection: &Selection<'_>,
    kept: impl Iterator<Item = (FileId, Vec<u8>)>,
    findings: &mut Vec<Diagnostic>,
) -> BTreeMap<FileId, Module> {
    let unreadable = |id: FileId, why| {
        let source = &selection.catalog.files[id].source;
        Diagnostic::warning(
            UNCHECKED,
            format!("what iree-opt printed for {} could not be read", source.path),
        )
        .at(Place::file(source))
        .note(why)
    };
    kept.filter_map(|(id, bytes)| {
        let mut module =
            Module::from_bytes(&bytes).map_err(|why| findings.push(unreadable(id, why))).ok()?;
        places::restore(&mut module, &selection.catalog.files[id].source.text());
        Some((id, module))
    })
    .collect()
}

/// Applies every rule, and returns the program for the levels above.
pub(crate) fn check<'a>(
    session: &Session<'_>,
    selection: &'a Selection<'a>,
    modules: &'a BTreeMap<FileId, Module>,
    allowances: &Allowances,
    findings: &mut Vec<Diagnostic>,
) -> Result<Program<'a>> {
    let mut program = Program::new(selection, modules);
    program.oracle = oracle::Oracle::ask(session, &program)?;
    let is_fault = |finding: &Diagnostic| finding.is_error() && !allowances.covers(finding);
    // What a broken condition was meant to require is unknown, so later rules do not miss it.
    for stage in [rules::WELL_FORMED, rules::AGREEMENT] {
        let mut all = Vec::new();
        for i in 0..program.sites.len() {
            let found: Vec<_> =
                stage.iter().flat_map(|(_, rule)| rule(&program.sites[i], &program)).collect();
            program.sites[i].is_faulty |= found.iter().any(is_fault);
            all.extend(found);
        }
        findings.extend(rules::merge_missing_files(all, is_fault));
    }
    let found: Vec<_> = rules::CATALOG
        .iter()
        .flat_map(|(_, rule)| rule(&program))
        .chain(rules::check_kernel_info(&program))
        .chain(launch::unchecked(&program))
        .collect();
    let anchors = found
        .iter()
        .filter(|finding| is_fault(finding))
        .filter_map(|finding| finding.anchors.first());
    let blamed: std::collections::HashSet<_> =
        anchors.map(|at| (at.source.path.as_str(), at.line)).collect();
    for site in &mut program.sites {
        site.is_faulty |= blamed.contains(&(site.source.path.as_str(), site.pattern.at.line));
    }
    findings.extend(found);
    Ok(program)
}
