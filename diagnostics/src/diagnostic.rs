//! One finding about a catalog, and help with wording it.

use crate::{Rule, Source, Target};
use std::fmt::{self, Display};
use std::sync::Arc;
use ukembed_host::join;

const MOST_CANDIDATES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    /// Worth knowing, and never a reason to fail.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// A file, a line of it, or a byte of that line. Both count from 1, and 0 means the whole.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn new(source: &Arc<Source>, line: usize, column: usize) -> Self {
        Self { source: source.clone(), line, column }
    }

    pub fn file(source: &Arc<Source>) -> Self {
        Self::new(source, 0, 0)
    }

    pub fn at_offset(source: &Arc<Source>, offset: usize) -> Self {
        let (line, column) = source.position(offset);
        Self::new(source, line, column)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.line == other.line
            && self.column == other.column
            && self.source.path == other.source.path
    }
}

/// `path:line:column`, as far as those are known.
impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.source.disk.display())?;
        let mut known = [self.line, self.column].into_iter().take_while(|number| *number != 0);
        known.try_for_each(|number| write!(f, ":{number}"))
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub rule: Rule,
    pub message: String,
    /// What it has in common with the same finding for another pattern, probe or target. It is never
    /// shown. With none, all must be the same but for the subject, its place and the targets, so a
    /// message that names its subject or target needs one.
    pub cause: Option<String>,
    /// Which of its rule's faults it is, such as which budget. `diff` never takes one for another.
    pub aspect: Option<&'static str>,
    pub place: Option<Place>,
    /// What happens at that place, where the message does not say.
    pub label: Option<String>,
    /// The pattern or function that it is about.
    pub subject: Option<String>,
    /// Where the patterns and functions that it is about start. An `allow` above one accepts it.
    pub anchors: Vec<Place>,
    pub targets: Vec<Target>,
    /// Other places that bear on it, such as the other end of a disagreement.
    pub related: Vec<(Place, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, rule: Rule, message: impl Into<String>) -> Self {
        Self {
            severity,
            rule,
            message: message.into(),
            cause: None,
            aspect: None,
            place: None,
            label: None,
            subject: None,
            anchors: Vec::new(),
            targets: Vec::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    pub fn error(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, rule, message)
    }

    pub fn warning(rule: Rule, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, rule, message)
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn caused_by(self, cause: String) -> Self {
        Self { cause: Some(cause), ..self }
    }

    pub fn aspect(self, aspect: &'static str) -> Self {
        Self { aspect: Some(aspect), ..self }
    }

    /// Such as "in @name, for gfx942".
    pub fn about(&self) -> Option<String> {
        let subject = self.subject.as_ref()?;
        Some(match self.targets.as_slice() {
            [] => format!("in @{subject}"),
            targets => format!("in @{subject}, for {}", join(targets)),
        })
    }

    pub fn targets(self, targets: impl IntoIterator<Item = Target>) -> Self {
        Self { targets: targets.into_iter().collect(), ..self }
    }

    pub fn related(mut self, place: Place, label: impl Into<String>) -> Self {
        self.related.push((place, label.into()));
        self
    }

    /// The first of these becomes its own place, with its label, and the rest come before its other places.
    pub fn put_first(&mut self, places: Vec<(Place, String)>) {
        let mut places = places.into_iter();
        if let Some((place, label)) = places.next() {
            self.place = Some(place);
            self.label = Some(label);
            self.related.splice(..0, places);
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Replaces the help with the one of `known` that `word` may be a slip for, if there is one.
    pub fn suggest<S: AsRef<str>>(self, word: &str, known: impl IntoIterator<Item = S>) -> Self {
        // Each of thousands of findings would otherwise be compared with each of thousands of names.
        let mut names = Vec::new();
        for name in known {
            if names.len() == MOST_CANDIDATES {
                break;
            }
            names.push(String::from(name.as_ref()));
        }
        self.suggest_among(word, names)
    }

    /// This is not generic, so that it is compiled once and not for each caller.
    fn suggest_among(self, word: &str, known: Vec<String>) -> Self {
        match nearest(word, known) {
            Some(near) if edit_distance(&near, word) <= word.len().div_ceil(3) => {
                self.help(format!("did you mean `{near}`?"))
            }
            _ => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The one of `known` that is fewest edits from `word`, and of those the most alike.
pub fn nearest<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let mut best: Option<((usize, usize), S)> = None;
    for name in known {
        let distance = unlikeness(word, name.as_ref());
        if best.as_ref().is_none_or(|(least, _)| distance < *least) {
            best = Some((distance, name));
        }
    }
    best.map(|(_, name)| name)
}

/// The `count` of `known` that are nearest to `word`, the nearest first.
pub fn nearest_few<'k>(word: &str, mut known: Vec<&'k str>, count: usize) -> Vec<&'k str> {
    let mut few = Vec::new();
    while let Some(next) = nearest(word, known.iter().copied()).filter(|_| few.len() < count) {
        known.retain(|name| *name != next);
        few.push(next);
    }
    few
}

/// The edits between the two, and then the letters of `name` that `word` lacks.
fn unlikeness(word: &str, name: &str) -> (usize, usize) {
    (edit_distance(name, word), name.chars().filter(|c| !word.contains(*c)).count())
}

/// Like [`join`] for a list that may be long: "a, b, c and 20 more".
pub fn join_some<T: Display>(items: &[T]) -> String {
    const SHOWN: usize = 8;
    match items.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {} more", join(shown), rest.len())
        }
        _ => join(items),
    }
}

/// How many letters must be added, dropped, changed or swapped to make one word of the other.
pub fn edit_distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(a, b)
}

/// "1 file", "2 files"
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
