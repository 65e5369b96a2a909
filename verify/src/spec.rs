//! One device's patterns and kernels, as a tuning spec.

use crate::check::{Program, Site};
use crate::session::Session;
use crate::{Level, Options, Report, atomic, verify};
use std::collections::BTreeSet;
use std::path::Path;
use ukembed_catalog::{
    Catalog, Diagnostic, FileId, Preference, Resolution, Result, Sdks, Severity, TargetList,
};
use ukembed_iree::Spec;

pub(crate) const LEFT_OUT: &str = "untranslated";

/// Verifies what `device` gets and, if that passes, writes its spec to `out`.
pub fn write_spec(
    catalog: &Catalog,
    device: &str,
    sdks: &Sdks,
    disabled: &str,
    out: &Path,
    options: &Options,
) -> Result<Report> {
    let options = &Options { level: options.level.max(Level::Check), ..options.clone() };
    let device = catalog.manifest.targets.parse(device, &[])?;
    let selection = catalog.select(TargetList::Only([device.clone()].into()));
    let preference = Preference::for_view(&selection, selection.view_for(&device), sdks)?;
    let resolution = Resolution::new(&selection, &preference, device.clone(), disabled);
    let (files, mut text) = (resolution.files().collect(), None);
    let mut report =
        verify::with_program(&selection, options, &mut |session, program, findings| {
            findings.extend(resolution.warnings.iter().cloned());
            text = translate(session, program, &files, findings)?.finish(device.as_str());
            Ok(())
        })?;
    match text {
        _ if !report.passed() => {}
        Some(text) => atomic::write_all(&[(out.into(), text.into())])?,
        None => {
            let fault = Diagnostic::error(
                LEFT_OUT,
                format!("{device} gets no pattern that a tuning spec can hold"),
            );
            report.diagnostics.push(fault.help("`ukembed resolve --explain` shows what it gets"));
        }
    }
    Ok(report)
}

fn translate(
    session: &Session<'_>,
    program: &Program<'_>,
    files: &BTreeSet<FileId>,
    findings: &mut Vec<Diagnostic>,
) -> Result<Spec> {
    let mut sites: Vec<&Site<'_>> =
        program.sites.iter().filter(|site| files.contains(&site.id) && !site.is_faulty).collect();
    sites.sort_by_key(|site| std::cmp::Reverse(site.pattern.benefit));
    let mut spec = Spec::default();
    for site in sites {
        let kernel = match site.kernels.iter().find(|kernel| files.contains(&kernel.id)) {
            Some(kernel) => session
                .function_text(kernel.source, kernel.name(), &kernel.source.path)?
                .map(|text| (kernel.function, text)),
            None => None,
        };
        if let Err(why) = spec.add(site.pattern, kernel) {
            findings.push(site.finding(
                Severity::Warning,
                LEFT_OUT,
                site.pattern.at,
                format!("{} is left out: {why}", site.label()),
            ));
        }
    }
    Ok(spec)
}
