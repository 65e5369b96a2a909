//! The user's programs: those of `[probes]`, and those of one call.

use super::dispatches::{DispatchCase, Divided, divide};
use super::file::{content, is_for};
use super::group::{self, Group};
use super::model::divide_model;
use super::resized::{self, Original};
use crate::cases::case::{Case, Origin};
use crate::cases::subject::CaseSubject;
use crate::check::{Checked, Fit};
use crate::encoding;
use crate::flags::Flags;
use crate::linked::Linked;
use crate::options::RAISE_TIMEOUT;
use crate::record::Record;
use crate::session::Session;
use ukembed_catalog::{Level, Selection, TargetList, Test};
use ukembed_diagnostics::{Diagnostic, Place, Result, Rule, Severity, Source};
use ukembed_host::process::{End, Output};
use ukembed_iree::{Failure, messages};
use ukembed_model::ir::STDIN;

/// How many patterns that were not tried a warning names.
const NAMED: usize = 3;

pub fn cases<'a>(
    session: &Session<'_>,
    linked: &Linked<'_>,
    checked: &'a Checked<'_, '_>,
    record: &mut Record,
) -> Result<Vec<Case<'a>>> {
    let catalog = linked.selection.catalog;
    let (mut programs, warnings) = catalog.read_programs()?;
    if record.scope.paths().is_none() {
        record.add_all(warnings);
    }
    let own_programs = programs.len();
    for file in &session.options.programs {
        let source = Source::read(file.display().to_string(), file.clone())?;
        programs.push(Test { source, targets: Vec::new() });
    }
    if programs.is_empty() {
        record.add_all((!session.options.flags.is_empty()).then(flags_without_programs));
        return Ok(Vec::new());
    }
    let flags = Flags { manifest: &catalog.manifest, of_call: &session.options.flags };
    let mut all = group::of_devices(linked, checked);
    for group in &mut all {
        flags.check(Some(group.processor.as_str()))?;
        group.flags = flags.all();
    }
    let groups = session.map("Writing specs", &all, |it| it.clone().with_spec(session, checked))?;
    // All of a program is wanted if the call names it, and otherwise what wanted patterns take.
    let is_named = |position: usize| {
        position >= own_programs || record.scope.holds(&programs[position].source)
    };
    let is_named = Vec::from_iter((0..programs.len()).map(is_named));
    let is_wanted = Vec::from_iter(checked.subjects.iter().map(|it| record.scope.concerns(it)));
    let mut jobs = Vec::new();
    let mut is_partial = vec![false; programs.len()];
    for (position, given) in programs.iter().enumerate() {
        for group in
            groups.iter().filter(|group| is_for(given, &group.processor, &catalog.manifest))
        {
            if is_named[position] || group.subjects.iter().any(|it| is_wanted[*it]) {
                jobs.push((position, group));
            } else {
                is_partial[position] = true;
            }
        }
    }
    let divided = session.map("Reading programs", &jobs, |(position, group)| {
        let source = &programs[*position].source;
        if *position >= own_programs {
            return divide_model(session, catalog, checked, group, source);
        }
        Ok((divide(session, checked, group, content(source))?, Vec::new()))
    })?;

    let mut cases = Vec::new();
    let mut originals = Vec::new();
    let mut results = jobs.into_iter().zip(divided).peekable();
    for (position, given) in programs.iter().enumerate() {
        let mut reading = Reading {
            given,
            checked,
            cases: Vec::new(),
            originals: Vec::new(),
            rejections: Vec::new(),
            groups: Vec::new(),
            warnings: Vec::new(),
        };
        while let Some(((_, group), (divided, warnings))) =
            results.next_if(|((of, _), _)| *of == position)
        {
            if divided.is_err() {
                flags.check_with_iree(session, group.processor.as_str())?;
            }
            reading.add(group, divided);
            reading.warnings.extend(warnings);
        }
        let mut findings = reading.findings(session, linked.selection)?;
        // A file that does not parse may hold the pattern or the kernel that the program is for.
        let has_unread_file = linked.modules.len() < linked.selection.files.len();
        if has_unread_file
            || is_partial[position]
            || !is_named[position] && reading.groups.is_empty()
        {
            findings.retain(|finding| finding.rule != Rule::UnusedProgram);
        }
        record.add_all(findings);
        let is_kept = |subject: &CaseSubject<'_>| is_named[position] || is_wanted[subject.position];
        cases.extend(reading.cases.into_iter().filter(|case| is_kept(&case.subject)));
        originals.extend(reading.originals.into_iter().filter(|it| is_kept(&it.subject)));
    }
    if session.level == Level::Run {
        cases.extend(resized::cases(session, checked, &originals)?);
    }
    Ok(cases)
}

fn flags_without_programs() -> Diagnostic {
    let message = "the flags after `--` are for programs, and there is none";
    Diagnostic::warning(Rule::UnusedProgram, message).help("give one with `--probe`")
}

/// What became of one program, over all groups.
struct Reading<'r, 'a> {
    given: &'r Test,
    checked: &'r Checked<'r, 'r>,
    cases: Vec<Case<'a>>,
    originals: Vec<Original<'r, 'a>>,
    rejections: Vec<(&'r Group, Output)>,
    groups: Vec<&'r Group>,
    /// About the ops that only a built-in pattern takes.
    warnings: Vec<Diagnostic>,
}

impl<'r, 'a> Reading<'r, 'a> {
    fn add(&mut self, group: &'r Group, divided: Divided<'a>) {
        self.groups.push(group);
        let found = match divided {
            Ok(found) => found,
            Err(output) => return self.rejections.push((group, output)),
        };
        let source = &self.given.source;
        for taken in found {
            let place = taken.place_in(source);
            let DispatchCase { case, dispatch, ops } = taken;
            let name = format!("{}:{dispatch}", source.path);
            let is_known = |it: &Case<'_>| {
                it.subject.position == case.subject.position && it.origin.name() == name
            };
            if !self.cases.iter().any(is_known) {
                let original =
                    |taken| Original { subject: case.subject, group, name: name.clone(), taken };
                self.originals.extend(ops.into_iter().map(original));
                self.cases.push(Case { origin: Origin::Dispatch { name, place }, ..case });
            }
        }
    }

    fn findings(
        &self,
        session: &Session<'_>,
        selection: &Selection<'_>,
    ) -> Result<Vec<Diagnostic>> {
        let mut findings: Vec<Diagnostic> = Vec::new();
        let mut of_each_group = self.warnings.clone();
        for (group, output) in &self.rejections {
            of_each_group.push(self.rejection(session, group, output)?);
        }
        for finding in of_each_group {
            match findings.iter_mut().find(|known| known.message == finding.message) {
                Some(known) => known.targets.extend(finding.targets),
                None => findings.push(finding),
            }
        }
        // A pattern with an error is in no spec, and may be the one that the program is for.
        let has_fault = self.checked.subjects.iter().any(|it| it.has_fault || it.lacks_its_kernel);
        if self.cases.is_empty() && findings.is_empty() && !has_fault {
            findings.push(self.unused(selection));
        }
        Ok(findings)
    }

    /// The program is to blame if IREE rejects it with no spec too.
    fn rejection(
        &self,
        session: &Session<'_>,
        group: &Group,
        output: &Output,
    ) -> Result<Diagnostic> {
        session.check_health()?;
        let source = &self.given.source;
        let processor = &group.processor;
        if let Some(cause) = encoding::fault(content(source)) {
            let fault = Diagnostic::error(Rule::Lowering, format!("{} {cause}", source.path));
            return Ok(fault.at(Place::file(source)).help(encoding::SAVE_AS_UTF8));
        }
        let plain = Group { flags: group.flags.clone(), ..Group::new(processor, Vec::new()) };
        let is_sound = divide(session, self.checked, &plain, content(source))?.is_ok();
        if is_sound && let Some(warning) = group.unreadable_spec(session)? {
            return Ok(warning);
        }
        let cause = Failure::of(output).reason();
        let with = if is_sound { " with the catalog's patterns" } else { "" };
        let message = format!("{} does not compile{with}: {cause}", source.path);
        let inside = messages(&output.stderr).into_iter().find(|message| message.file == STDIN);
        let place = inside.map_or(Place::file(source), |at| Place::new(source, at.line, at.column));
        let fault =
            Diagnostic::error(Rule::Lowering, message).at(place).targets([processor.clone()]);
        Ok(match output.end {
            End::TimedOut(_) => fault.help(RAISE_TIMEOUT),
            _ if is_sound || self.rejections.len() == self.groups.len() => fault,
            _ => fault.help("a program that is for some targets only names them in its path"),
        })
    }

    /// It is only a note where the program may be for files or targets that this build leaves out,
    /// or that nothing can be compiled for.
    fn unused(&self, selection: &Selection<'_>) -> Diagnostic {
        let source = &self.given.source;
        let is_for_other_targets = selection.list != TargetList::All && self.groups.is_empty();
        let is_whole = selection.files.len() == selection.catalog.files.len()
            && !is_for_other_targets
            && self.checked.subjects.iter().all(|subject| subject.fit != Fit::Unchecked);
        let (severity, scope) =
            if is_whole { (Severity::Warning, "") } else { (Severity::Note, " for these targets") };
        let message = format!("no pattern takes anything in {}{scope}", source.path);
        let mut finding =
            Diagnostic::new(severity, Rule::UnusedProgram, message).at(Place::file(source));
        for (subject, why) in self.groups.iter().flat_map(|group| &group.left_out) {
            let label = self.checked.subjects[*subject].pattern.map(|placed| placed.label());
            let note = format!("{} was not tried: {why}", label.unwrap_or_default());
            if finding.notes.len() < NAMED && !finding.notes.contains(&note) {
                finding.notes.push(note);
            }
        }
        finding.help("`ukembed match` says why each op is not taken")
    }
}
