//! The two ways to fail, and their text. `snippets` or `plain` renders each diagnostic.

use crate::{Diagnostic, Rule, causes};
use std::fmt;
use std::path::Path;
use ukembed_host::printable;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// The catalog is wrong: exit status 1.
    Faults(Vec<Diagnostic>),
    /// The call or the environment is wrong: exit status 2.
    Setup(String),
}

impl Error {
    /// For `map_err`: "cannot {verb} {path}: {cause}".
    pub fn io<'a>(verb: &'a str, path: &'a Path) -> impl Fn(std::io::Error) -> Self + 'a {
        move |cause| ukembed_host::Error::io(verb, path)(cause).into()
    }

    /// Fails if there is any fault.
    pub fn unless_empty(faults: Vec<Diagnostic>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::Faults(faults)) }
    }

    /// One line for each error, with its place, after any that may explain them all.
    pub fn headlines(&self) -> String {
        let faults = match self {
            Self::Faults(faults) => faults,
            Self::Setup(text) => return printable(first_line(text)),
        };
        let mut lines = String::new();
        for cause in causes(faults) {
            if cause.first.is_error() || cause.first.rule == Rule::OtherRelease {
                lines += &(cause.first.headline() + "\n");
            }
        }
        lines
    }

    pub fn render(&self, color: bool) -> String {
        match self {
            Self::Faults(faults) => {
                let mut rendered = String::new();
                for cause in causes(faults) {
                    rendered += if rendered.is_empty() { "" } else { "\n\n" };
                    rendered += &cause.message().render(color);
                }
                rendered
            }
            Self::Setup(text) => {
                let text = printable(text);
                let mut rendered = Self::title(first_line(&text), color);
                for line in text.lines().skip(1) {
                    rendered += &format!("\n  {line}");
                }
                rendered
            }
        }
    }
}

impl Diagnostic {
    /// Its place, severity, rule and message, on one line.
    pub(crate) fn headline(&self) -> String {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let severity = self.severity.name();
        printable(&format!("{place}{severity}[{}]: {}", self.rule, first_line(&self.message)))
    }
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

impl From<Diagnostic> for Error {
    fn from(fault: Diagnostic) -> Self {
        Self::Faults(vec![fault])
    }
}

impl From<ukembed_host::Error> for Error {
    fn from(error: ukembed_host::Error) -> Self {
        Self::Setup(error.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Error {}
