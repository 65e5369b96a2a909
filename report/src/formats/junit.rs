//! A report as JUnit XML, with one test case for each file.

use crate::Report;
use std::collections::BTreeMap;
use ukembed_diagnostics::Diagnostic;
use ukembed_verify::coverage::{Outcome, Status};

/// The case that takes the findings which are about no one MLIR file.
const CATALOG: &str = "(catalog)";

struct Case<'a> {
    outcome: Outcome,
    /// Those whose place is in the file. A kernel's file can fail through a pattern's finding.
    findings: Vec<&'a Diagnostic>,
}

impl Report {
    pub fn to_junit(&self) -> String {
        self.to_junit_with("")
    }

    /// `unchecked_mark` follows the name of each file that is partly unchecked.
    pub(super) fn to_junit_with(&self, unchecked_mark: &str) -> String {
        let cases = self.cases();
        let tally = |status| cases.values().filter(|case| case.outcome.status() == status).count();
        let (tests, failures, skipped) =
            (cases.len(), tally(Status::Failed), tally(Status::Unchecked));
        let class = format!("ukembed.{}", self.level);
        let element = |(name, case): (&&str, &Case<'_>)| {
            let mark = if case.outcome.status() == Status::Unchecked { unchecked_mark } else { "" };
            format!(
                "    <testcase classname=\"{class}\" name=\"{}{mark}\">{}</testcase>\n",
                escape(name),
                case.body()
            )
        };
        let cases: String = cases.iter().map(element).collect();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  \
             <testsuite name=\"{class}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\">\n\
             {cases}  </testsuite>\n</testsuites>\n"
        )
    }

    fn cases(&self) -> BTreeMap<&str, Case<'_>> {
        let case = |outcome: &Outcome| Case { outcome: outcome.clone(), findings: Vec::new() };
        let mut cases: BTreeMap<_, _> =
            self.files.iter().map(|(path, outcome)| (path.as_str(), case(outcome))).collect();
        for finding in &self.diagnostics {
            let path = finding.place.as_ref().map(|place| place.source.path.as_str());
            let name = path.filter(|path| self.files.contains_key(*path)).unwrap_or(CATALOG);
            let case = cases.entry(name).or_insert_with(|| case(&Outcome::Passed));
            case.findings.push(finding);
            if finding.is_error() {
                case.outcome.worsen(&Outcome::Failed(finding.message.clone()));
            }
        }
        cases
    }
}

impl Case<'_> {
    fn body(&self) -> String {
        let text = escape(
            &self.findings.iter().map(|finding| finding.render(false) + "\n").collect::<String>(),
        );
        match (&self.outcome, self.findings.iter().find(|finding| finding.is_error())) {
            (_, Some(first)) => {
                format!(
                    "<failure type=\"{}\" message=\"{}\">{text}</failure>",
                    first.rule,
                    escape(&first.message)
                )
            }
            (Outcome::Failed(reason), None) => {
                format!("<failure message=\"{}\">{text}</failure>", escape(reason))
            }
            (Outcome::Unchecked(reason), None) => {
                format!(
                    "<skipped message=\"partly unchecked: {}\">{text}</skipped>",
                    escape(reason)
                )
            }
            (Outcome::Passed, None) if text.is_empty() => text,
            (Outcome::Passed, None) => format!("<system-err>{text}</system-err>"),
        }
    }
}

fn escape(text: &str) -> String {
    // XML 1.0 has no way to write these.
    let forbidden =
        |c: char| (c < ' ' && !"\t\n\r".contains(c)) || c == '\u{fffe}' || c == '\u{ffff}';
    let text = text.replace(forbidden, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
