//! A report as JUnit XML, with one test case for each file.

use crate::schema::{Finding, Report};
use std::collections::BTreeMap;
use ukembed_diagnostics::{Result, Severity};
use ukembed_host::{env, output};
use ukembed_verify::coverage::Status;

/// The case that takes the findings which are about no one MLIR file.
const CATALOG: &str = "(catalog)";

struct TestCase<'a> {
    status: Status,
    reason: &'a str,
    /// Those whose place is in the file. A kernel's file can fail through a pattern's finding.
    findings: Vec<&'a Finding>,
}

pub fn junit(report: &Report) -> String {
    test_suite(report, "")
}

/// Writes JUnit where Bazel asks for it. Under `bazel run` it may ask for none.
pub fn write_for_bazel(report: &Report) -> Result<()> {
    let Some(path) = env::path("XML_OUTPUT_FILE") else { return Ok(()) };
    // Bazel 7 lists a skipped case as PASSED, with its name and no message.
    Ok(output::write(&path, test_suite(report, " (partly unchecked)").into())?)
}

/// `unchecked_mark` follows the name of each file that is partly unchecked.
fn test_suite(report: &Report, unchecked_mark: &str) -> String {
    let cases = test_cases(report);
    let class = format!("ukembed.{}", report.level);
    let mut elements = String::new();
    for (name, case) in &cases {
        let mark = if case.status == Status::Unchecked { unchecked_mark } else { "" };
        let attributes = format!("classname=\"{class}\" name=\"{}{mark}\"", escape(name));
        elements += &format!("    <testcase {attributes}>{}</testcase>\n", body(case));
    }
    let tally = |status| cases.values().filter(|case| case.status == status).count();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  \
         <testsuite name=\"{class}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n\
         {elements}  </testsuite>\n</testsuites>\n",
        cases.len(),
        tally(Status::Failed),
        tally(Status::Unchecked)
    )
}

fn test_cases(report: &Report) -> BTreeMap<&str, TestCase<'_>> {
    let new_case = |status, reason| TestCase { status, reason, findings: Vec::new() };
    let mut cases = BTreeMap::new();
    for file in &report.files {
        cases.insert(&*file.path, new_case(file.status, file.reason.as_deref().unwrap_or("")));
    }
    for finding in &report.diagnostics {
        let path = finding.place.as_ref().map(|place| place.path.as_str());
        let name = path.filter(|path| cases.contains_key(path)).unwrap_or(CATALOG);
        let case = cases.entry(name).or_insert(new_case(Status::Passed, ""));
        case.findings.push(finding);
        if finding.severity == Severity::Error {
            case.status = Status::Failed;
        }
    }
    cases
}

fn body(case: &TestCase<'_>) -> String {
    let text = escape(&String::from_iter(case.findings.iter().flat_map(|it| [&it.rendered, "\n"])));
    if let Some(error) = case.findings.iter().find(|it| it.severity == Severity::Error) {
        let message = escape(&error.message);
        return format!("<failure type=\"{}\" message=\"{message}\">{text}</failure>", error.rule);
    }
    let why = escape(case.reason);
    match case.status {
        Status::Failed => format!("<failure message=\"{why}\">{text}</failure>"),
        Status::Unchecked => {
            format!("<skipped message=\"partly unchecked: {why}\">{text}</skipped>")
        }
        Status::Passed if text.is_empty() => text,
        Status::Passed => format!("<system-err>{text}</system-err>"),
    }
}

fn escape(text: &str) -> String {
    // XML 1.0 has no way to write these.
    let forbidden =
        |c: char| (c < ' ' && !"\t\n\r".contains(c)) || c == '\u{fffe}' || c == '\u{ffff}';
    let text = text.replace(forbidden, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
