//! Finding, for a pattern that has no probe of its own, an example that it takes.

use super::dispatches::divide;
use super::group::{self, Group};
use crate::cases::case::Case;
use crate::cases::plan::{GIVE_A_PROGRAM, SEE_THE_OP};
use crate::cases::rejection::does_not_compile;
use crate::cases::subject::CaseSubject;
use crate::check::Checked;
use crate::other_release::cannot_take_probes;
use crate::session::Session;
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Severity, join};
use ukembed_host::process::Output;
use ukembed_iree::{Failure, Parsed};
use ukembed_probes::example::{Examples, StrayAttributes};

const SCALAR_IN_BODY: &str = "it did not take its example. A body in its DAG uses a constant or another scalar, which IREE keeps outside the body and cannot compare";
const USE_PDL: &str = "select the op with a PDL pattern, and list a program that has it under `[probes]`: `ukembed spec` then tests the body with its constants";

/// The error says why no example was taken.
type Found<'a> = std::result::Result<Case<'a>, Diagnostic>;

/// One for each of `subjects`. It is `None` for one that no spec could apply.
pub fn cases<'a>(
    session: &Session<'_>,
    checked: &'a Checked<'_, '_>,
    subjects: &[(CaseSubject<'a>, &Examples)],
) -> Result<Vec<Option<Found<'a>>>> {
    session.map("Reading examples", subjects, |(subject, examples)| {
        let Some(group) = group::of_same_file(subject.position, checked) else { return Ok(None) };
        let search = Search { session, checked, subject: *subject, examples };
        Ok(Some(search.within(&group.with_spec(session, checked)?)?))
    })
}

struct Search<'s, 'a> {
    session: &'s Session<'s>,
    checked: &'a Checked<'a, 'a>,
    subject: CaseSubject<'a>,
    examples: &'s Examples,
}

impl<'a> Search<'_, 'a> {
    fn within(&self, group: &Group) -> Result<Found<'a>> {
        if let Some((_, why)) = group.left_out.iter().find(|(it, _)| *it == self.subject.position) {
            return Ok(Err(self.unchecked(why)));
        }
        let mut rival = None;
        for program in &self.examples.programs {
            let found = match divide(self.session, self.checked, group, program.as_bytes())? {
                Ok(found) => found,
                Err(output) => return self.blame(group, program, &output).map(Err),
            };
            for case in found.into_iter().map(|found| found.case) {
                if case.subject.position == self.subject.position {
                    return Ok(Ok(case));
                }
                rival = Some(case.subject.position);
            }
        }
        Ok(Err(match &self.examples.stray {
            Some(stray) if !self.takes_alone(&self.examples.programs)? => {
                self.blame_attributes(stray)?
            }
            _ => self.not_taken(rival),
        }))
    }

    /// Whether it takes any of `programs` when no other matcher comes before it.
    fn takes_alone(&self, programs: &[String]) -> Result<bool> {
        let alone = Group::new(self.subject.processor, vec![self.subject.position]);
        let alone = alone.with_spec(self.session, self.checked)?;
        for program in programs {
            let divided = divide(self.session, self.checked, &alone, program.as_bytes())?;
            if divided.is_ok_and(|found| !found.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// They are to blame if the matcher takes the op once a program spells them out.
    fn blame_attributes(&self, stray: &StrayAttributes) -> Result<Diagnostic> {
        let keys = join(stray.keys.iter().map(|key| format!("`{key}`")));
        let why = format!(
            "its DAG has {keys}, which IREE has not put on the op when it runs a tuning spec"
        );
        if self.takes_alone(&stray.programs)? {
            let help =
                "remove that from the DAG or, if your models have it, list one under `[probes]`";
            return Ok(self.never_matches(why).help(help));
        }
        Ok(self.unchecked(&format!("it did not take its example, and {why}")))
    }

    fn unchecked(&self, why: &str) -> Diagnostic {
        self.subject.not_done(Level::Lower, why).help(GIVE_A_PROGRAM)
    }

    /// The pattern is to blame if IREE takes the example with no spec, and not with the pattern alone.
    fn blame(&self, group: &Group, program: &str, output: &Output) -> Result<Diagnostic> {
        self.session.check_health()?;
        if let Some(warning) = group.unreadable_spec(self.session)? {
            return Ok(warning);
        }
        let with = |subjects| {
            let group =
                Group::new(&group.processor, subjects).with_spec(self.session, self.checked)?;
            divide(self.session, self.checked, &group, program.as_bytes())
        };
        if matches!(self.session.tools.parse(program.as_bytes())?, Parsed::Invalid(_))
            || with(Vec::new())?.is_err()
        {
            return Ok(cannot_take_probes(&self.session.release()?, output.excerpt()));
        }
        Ok(match with(vec![self.subject.position])? {
            Err(output) => does_not_compile(self.session, &self.subject, &Failure::of(&output))?,
            Ok(_) => self.unchecked("another matcher of its file fails on its example"),
        })
    }

    fn not_taken(&self, rival: Option<usize>) -> Diagnostic {
        let rival = rival.and_then(|rival| self.checked.subjects[rival].pattern);
        let dag = self.subject.placed.pattern.dag();
        if rival.is_none() && dag.is_some_and(|dag| dag.has_scalar_in_body) {
            return self.unchecked(SCALAR_IN_BODY).help(USE_PDL);
        }
        let is_certain =
            self.examples.are_exhaustive && (rival.is_none() || self.examples.has_one_shape);
        let why = match rival {
            Some(rival) => format!("{} takes its op", rival.label()),
            None => "IREE has changed its op by the time that it runs a tuning spec".into(),
        };
        if !is_certain {
            return self.unchecked(&format!("it did not take its example, since {why}"));
        }
        self.never_matches(why).help(SEE_THE_OP)
    }

    fn never_matches(&self, why: String) -> Diagnostic {
        let placed = self.subject.placed;
        let message = format!("no op gets to {}: {why}", placed.label());
        let fault = placed.finding(Severity::Error, Rule::NeverMatches, placed.pattern.at, message);
        fault.caused_by(why).targets([self.subject.processor.clone()])
    }
}
