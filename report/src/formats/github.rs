//! A report's findings as workflow commands, which GitHub Actions shows on a pull request.

use super::paths::path_from_here;
use crate::schema::Finding;
use ukembed_diagnostics::{Diagnostic, Severity, causes};
use ukembed_host::printable;

pub fn github(findings: &[Diagnostic]) -> String {
    causes(findings).iter().map(|cause| command(&Finding::from(&cause.message()))).collect()
}

fn command(finding: &Finding) -> String {
    let name = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let mut properties = Vec::new();
    // GitHub annotates only ten findings of a kind, and its log shows no properties.
    let mut message = String::new();
    if let Some(place) = &finding.place {
        let path = path_from_here(&place.disk);
        properties.push(format!("file={}", property(&path)));
        message += &format!("{path}:");
        if let Some(line) = place.line {
            properties.push(format!("line={line}"));
            message += &format!("{line}:");
        }
        if let Some(column) = place.column_in_characters {
            properties.push(format!("col={column}"));
            message += &format!("{column}:");
        }
        message += " ";
    }
    properties.push(format!("title=ukembed {}", finding.rule));
    message += &finding.plain;
    format!("::{name} {}::{}\n", properties.join(","), data(&message))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// For all else that is printed beside the commands. The runner reads both streams, and obeys a
/// line that starts with `::` or holds `##[`.
pub fn without_workflow_commands(text: &str) -> String {
    let harmless = |line: &str| {
        let is_command = line.trim_start().starts_with("::");
        if is_command { line.replacen("::", ": :", 1) } else { line.into() }
    };
    text.replace("##[", "## [").split_inclusive(['\n', '\r']).map(harmless).collect()
}
