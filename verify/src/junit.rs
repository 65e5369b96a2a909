//! A report as JUnit XML, with one test case for each file.

use crate::Report;
use crate::report::{Verdict, path_of};
use std::collections::BTreeMap;
use ukembed_catalog::Diagnostic;

/// The case that takes the findings which are about no one MLIR file.
const CATALOG: &str = "(catalog)";

impl Report {
    pub fn to_junit(&self) -> String {
        let mut cases: BTreeMap<_, _> =
            self.verdicts().map(|(path, verdict)| (path, (verdict, Vec::new()))).collect();
        for diagnostic in &self.diagnostics {
            let name =
                path_of(diagnostic).filter(|path| cases.contains_key(path)).unwrap_or(CATALOG);
            let (verdict, findings) = cases.entry(name).or_insert((Verdict::Passed, Vec::new()));
            findings.push(diagnostic);
            if diagnostic.is_error() {
                *verdict = Verdict::Failed;
            }
        }
        let tally = |wanted| cases.values().filter(|(verdict, _)| *verdict == wanted).count();
        let (tests, failures, skipped) =
            (cases.len(), tally(Verdict::Failed), tally(Verdict::Unchecked));
        let class = format!("ukembed.{}", self.level);
        let cases: String = cases
            .iter()
            .map(|(name, (verdict, findings))| case(&class, name, *verdict, findings))
            .collect();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  \
             <testsuite name=\"{class}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\">\n\
             {cases}  </testsuite>\n</testsuites>\n"
        )
    }
}

fn case(class: &str, name: &str, verdict: Verdict, findings: &[&Diagnostic]) -> String {
    let text =
        escape(&findings.iter().map(|finding| finding.render(false) + "\n").collect::<String>());
    let body = match (verdict, findings.iter().find(|finding| finding.is_error())) {
        (_, Some(first)) => {
            format!(
                "<failure type=\"{}\" message=\"{}\">{text}</failure>",
                first.rule,
                escape(&first.message)
            )
        }
        (Verdict::Unchecked, _) => {
            format!("<skipped message=\"partly unchecked\">{text}</skipped>")
        }
        _ if text.is_empty() => text,
        _ => format!("<system-err>{text}</system-err>"),
    };
    format!("    <testcase classname=\"{class}\" name=\"{}\">{body}</testcase>\n", escape(name))
}

fn escape(text: &str) -> String {
    // XML 1.0 has no way to write these.
    let forbidden =
        |c: char| (c < ' ' && !"\t\n\r".contains(c)) || c == '\u{fffe}' || c == '\u{ffff}';
    let text = text.replace(forbidden, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
