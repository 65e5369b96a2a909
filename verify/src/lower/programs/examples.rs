//! Finding, for a pattern that has no probe of its own, an example that it takes.

use super::group::{self, Group};
use super::taken::{Divided, Taken, divide};
use crate::check::Checked;
use crate::lower::plan::{GIVE_A_PROGRAM, SEE_THE_OP};
use crate::lower::tested::Tested;
use crate::session::Session;
use ukembed_catalog::Level;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Severity};
use ukembed_host::process::Output;
use ukembed_iree::{Failure, Parsed};
use ukembed_probes::example::Examples;

/// What the rows call an example.
pub(super) const NAME: &str = "example";

/// The error says why none was taken.
type Found = std::result::Result<Taken, Diagnostic>;

pub(super) fn find_taken(
    session: &Session<'_>,
    checked: &Checked<'_, '_>,
    examples: &[(usize, &Examples)],
) -> Result<Vec<(usize, Found)>> {
    let (mut files, mut jobs) = (Vec::new(), Vec::new());
    for (subject, examples) in examples {
        let Some(members) = group::of_same_file(*subject, checked) else { continue };
        let position = files.iter().position(|known| *known == members).unwrap_or(files.len());
        if position == files.len() {
            files.push(members);
        }
        jobs.extend(
            Tested::of(&checked.subjects[*subject]).map(|it| (*subject, it, *examples, position)),
        );
    }
    let groups =
        session.map("Writing specs", &files, |members| Group::new(session, checked, members))?;
    session.map("Reading examples", &jobs, |(subject, tested, examples, group)| {
        let search = Search { session, checked, subject: *subject, tested, examples };
        Ok((*subject, search.within(&groups[*group])?))
    })
}

struct Search<'s> {
    session: &'s Session<'s>,
    checked: &'s Checked<'s, 's>,
    subject: usize,
    tested: &'s Tested<'s>,
    examples: &'s Examples,
}

impl Search<'_> {
    fn within(&self, group: &Group) -> Result<Found> {
        if let Some((_, why)) = group.left_out.iter().find(|(subject, _)| *subject == self.subject)
        {
            return Ok(Err(self.unchecked(why)));
        }
        let mut rival = None;
        for program in &self.examples.programs {
            let found = match divide(self.session, self.checked, group, program.as_bytes())? {
                Divided::Into(found) => found,
                Divided::Rejected(output) => return self.blame(group, program, &output).map(Err),
            };
            for (taken, _) in found {
                if taken.subject == self.subject {
                    return Ok(Ok(Taken { name: NAME.into(), ..taken }));
                }
                rival = Some(taken.subject);
            }
        }
        Ok(Err(self.not_taken(rival)))
    }

    fn unchecked(&self, why: &str) -> Diagnostic {
        self.tested.not_done(Level::Lower, why).help(GIVE_A_PROGRAM)
    }

    /// The pattern is to blame if IREE takes the example with no spec, and not with the pattern alone.
    fn blame(&self, group: &Group, program: &str, output: &Output) -> Result<Diagnostic> {
        self.session.check_health()?;
        let with = |subjects| {
            let members = group::Members { processor: group.members.processor.clone(), subjects };
            let group = Group::new(self.session, self.checked, &members)?;
            divide(self.session, self.checked, &group, program.as_bytes())
        };
        if matches!(self.session.tools.parse(program.as_bytes())?, Parsed::Invalid(_))
            || matches!(with(Vec::new())?, Divided::Rejected(_))
        {
            let why = format!("IREE {} cannot take ukembed's example", self.session.release()?);
            return Ok(self.unchecked(&why).note(output.excerpt()));
        }
        Ok(match with(vec![self.subject])? {
            Divided::Rejected(output) => self.tested.does_not_compile(&Failure::of(&output)),
            Divided::Into(_) => self.unchecked("another matcher of its file fails on its example"),
        })
    }

    fn not_taken(&self, rival: Option<usize>) -> Diagnostic {
        let placed = self.tested.placed;
        let rival = rival.and_then(|rival| self.checked.subjects[rival].pattern);
        let is_certain =
            self.examples.are_exhaustive && (rival.is_none() || self.examples.has_one_shape);
        let why = match rival {
            Some(rival) => format!("{} takes its op", rival.label()),
            None => "IREE has changed its op by the time that it runs a tuning spec".into(),
        };
        if !is_certain {
            return self.unchecked(&format!("it did not take its example, since {why}"));
        }
        let message = format!("no op gets to {}: {why}", placed.label());
        let fault = placed.finding(Severity::Error, Rule::NeverMatches, placed.pattern.at, message);
        fault.targets([self.tested.processor.clone()]).help(SEE_THE_OP)
    }
}
