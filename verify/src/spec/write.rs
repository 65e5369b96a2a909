//! One device's patterns and kernels, as a tuning spec in a file.

use super::device::{Device, Verified};
use super::notes::{note_dynamic_sizes, note_named_ops};
use super::translate::{LeftOut, Marks, translate};
use crate::options::Options;
use crate::report::Report;
use crate::session::Session;
use std::path::Path;
use ukembed_catalog::{Catalog, Diagnostic, Error, Result, Sdks, Severity, rule};
use ukembed_host::output;
use ukembed_iree::Parsed;

/// Verifies what `device` gets and, if that passes, writes its spec to `out`.
pub fn write_spec(
    catalog: &Catalog,
    device: &str,
    sdks: &Sdks,
    disabled: &str,
    out: &Path,
    options: &Options,
) -> Result<Report> {
    Device { id: device, sdks, disabled }.verify(catalog, options, |verified| write(verified, out))
}

fn write(verified: Verified<'_, '_>, out: &Path) -> Result<Report> {
    let Verified { session, manifest, target, members, mut record } = verified;
    record.add_all(manifest.budgets_beyond(session.level));
    let draft = translate(session, members, Marks::None)?;
    record.add_all(draft.left_out.iter().map(warning));
    let held: Vec<_> = draft.held.iter().map(|member| member.placed).collect();
    record.add_all(note_dynamic_sizes(&held).into_iter().chain(note_named_ops(&held)));

    let mut report = record.into_report(Some(session.release()?));
    match draft.spec.finish(target.as_str()) {
        _ if !report.passed() => {}
        Some(text) => {
            check_parses(session, &text)?;
            output::write_or_print(out, text.into())?;
        }
        None => {
            let message = format!("{target} gets no pattern that a tuning spec can hold");
            let fault = Diagnostic::error(rule::UNTRANSLATED, message);
            report.diagnostics.push(fault.help("`ukembed resolve --explain` shows what it gets"));
        }
    }
    Ok(report)
}

fn warning(LeftOut { member, why }: &LeftOut<'_, '_>) -> Diagnostic {
    let placed = member.placed;
    let message = format!("{} is left out: {why}", placed.label());
    placed.finding(Severity::Warning, rule::UNTRANSLATED, placed.pattern.at, message)
}

fn check_parses(session: &Session<'_>, spec: &str) -> Result<()> {
    let Parsed::Invalid(output) = session.tools.parse(spec.as_bytes())? else { return Ok(()) };
    session.check_health()?;
    Err(Error::Setup(format!(
        "IREE {} rejects the spec that ukembed made, so it was not written\n{}",
        session.release()?,
        output.excerpt()
    )))
}
