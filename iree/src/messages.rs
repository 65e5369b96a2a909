//! Reading the diagnostics that MLIR tools and FileCheck print.

/// One `FILE:LINE:COLUMN: SEVERITY: TEXT` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub is_error: bool,
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub text: String,
    /// Whether it is about a dialect that is not registered.
    pub is_about_dialect: bool,
}

/// Where MLIR starts to recommend `-allow-unregistered-dialect`, which hides a misspelt dialect.
const DIALECT_ADVICE: &str = " If this is intended";

/// How MLIR lists the names that an enumeration has, after the enumeration's own.
const CHOICES: &str = " to be one of: ";
/// How the errors start in which MLIR says what it was reading when it met the one before.
const CONTEXT: &str = "failed to parse ";

impl Message {
    /// What kind of name was expected, and those that there are.
    pub fn choices(&self) -> Option<(&str, Vec<&str>)> {
        let (expected, names) = self.text.strip_prefix("expected ")?.split_once(CHOICES)?;
        Some((expected.rsplit("::").next()?, names.split(", ").collect()))
    }

    /// Whether it only adds to an error before it.
    pub fn is_context(&self) -> bool {
        self.text.starts_with(CONTEXT)
    }
}

/// The errors in a tool's output, each followed by its notes.
pub fn messages(output: &str) -> Vec<Message> {
    let mut found = Vec::new();
    let mut after_error = false;
    for line in output.lines() {
        let marks = [": error: ", ": note: ", ": warning: ", ": remark: "].into_iter();
        let Some((at, mark)) = marks.filter_map(|mark| Some((line.find(mark)?, mark))).min() else {
            continue;
        };
        let mut parts = line[..at].rsplitn(3, ':');
        let column = parts.next().and_then(|n| n.parse().ok());
        let row = parts.next().and_then(|n| n.parse().ok());
        // The source line that follows a message may itself look like one, but starts differently.
        let Some(row) = row.filter(|_| !line.trim_start().starts_with("//")) else {
            continue;
        };
        let is_error = mark == ": error: ";
        after_error = is_error || (after_error && mark == ": note: ");
        let text = &line[at + mark.len()..];
        // MLIR follows a verifier error with a dump of the whole op.
        if after_error && !text.starts_with("see current operation") {
            let file = parts.next().unwrap_or_default().into();
            let before_advice = text.split_once(DIALECT_ADVICE).map(|(text, _)| text);
            found.push(Message {
                is_error,
                file,
                line: row,
                column: column.unwrap_or(0),
                text: before_advice.unwrap_or(text).into(),
                is_about_dialect: before_advice.is_some(),
            });
        }
    }
    found
}
