//! Probes that are whole programs: the user's own, and examples of the patterns that have no other.
//!
//! Each goes through IREE's real pipeline with a marked spec. Each dispatch that the spec took is then
//! compiled and run alone.

mod attempt;
mod examples;
mod given;
mod group;
mod taken;

use super::job::Attempt;
use crate::check::Checked;
use crate::program::Program;
use crate::record::Record;
use crate::session::Session;
use std::collections::HashMap;
use ukembed_diagnostics::{Diagnostic, Result};
use ukembed_model::Shaped;
use ukembed_probes::example::Examples;

/// What programs showed of one subject.
#[derive(Default)]
pub(super) struct Shown {
    pub probes: Vec<Probed>,
    /// Why it has no example among them, if it was to have one.
    pub lack_of_example: Option<Diagnostic>,
}

pub(super) struct Probed {
    pub name: String,
    pub shapes: Vec<Shaped>,
    pub attempt: Attempt,
}

/// `examples` and the result go by a subject's position, as does `lacks_figures`, which has the
/// kernels with no probes of their own. What is about a program itself is recorded.
pub(super) fn try_all(
    session: &Session<'_>,
    program: &Program<'_>,
    checked: &Checked<'_, '_>,
    examples: &[(usize, &Examples)],
    lacks_figures: &[usize],
    record: &mut Record,
) -> Result<HashMap<usize, Shown>> {
    let mut shown: HashMap<usize, Shown> = HashMap::new();
    let mut taken = given::find_taken(session, program, checked, record)?;
    for (subject, found) in examples::find_taken(session, checked, examples)? {
        match found {
            Ok(example) => taken.push(example),
            Err(lack) => shown.entry(subject).or_default().lack_of_example = Some(lack),
        }
    }
    for subject in lacks_figures {
        if let Some(first) = taken.iter_mut().find(|taken| taken.subject == *subject) {
            first.is_counted = true;
        }
    }
    let attempts = session.map("Compiling programs", &taken, |taken| {
        attempt::attempt(session, checked, taken, &record.policy)
    })?;
    for (taken, attempt) in taken.into_iter().zip(attempts) {
        let probed = attempt::finish(session, checked, &taken, attempt)?;
        shown.entry(taken.subject).or_default().probes.push(probed);
    }
    Ok(shown)
}
