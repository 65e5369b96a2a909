//! Subjects that one spec holds together.

use crate::check::{Checked, Subject};
use crate::linked::Linked;
use crate::other_release::cannot_take_probes;
use crate::session::Session;
use crate::spec::domains::Domains;
use crate::spec::marked::MarkedSpec;
use crate::spec::member::Member;
use ukembed_diagnostics::{Diagnostic, Result, Target};
use ukembed_iree::{PINNED_RELEASE, Parsed, wheel_of};

/// Subjects on one processor.
#[derive(Clone)]
pub(super) struct Group {
    pub processor: Target,
    /// Their positions.
    pub subjects: Vec<usize>,
    /// More flags for `iree-compile`.
    pub flags: Vec<String>,
    /// `None` if it can hold none of them, or is not written yet.
    pub spec: Option<String>,
    /// The subjects that the spec does not hold, and why.
    pub left_out: Vec<(usize, String)>,
}

impl Group {
    /// It has no spec yet.
    pub(super) fn new(processor: &Target, subjects: Vec<usize>) -> Self {
        Self {
            processor: processor.clone(),
            subjects,
            flags: Vec::new(),
            spec: None,
            left_out: Vec::new(),
        }
    }

    pub(super) fn members<'p, 'a>(&self, checked: &Checked<'p, 'a>) -> Vec<Member<'p, 'a>> {
        let member = |position: &usize| {
            let subject = &checked.subjects[*position];
            Some(Member { placed: subject.pattern?, kernel: subject.kernel })
        };
        self.subjects.iter().filter_map(member).collect()
    }

    /// In this spec, each pattern takes all that it admits.
    pub(super) fn with_spec(
        self,
        session: &Session<'_>,
        checked: &Checked<'_, '_>,
    ) -> Result<Self> {
        self.with_spec_within(&Domains::default(), session, checked)
    }

    pub(super) fn with_spec_within(
        mut self,
        domains: &Domains,
        session: &Session<'_>,
        checked: &Checked<'_, '_>,
    ) -> Result<Self> {
        let spec = MarkedSpec::new(session, &self.processor, &self.members(checked), domains)?;
        self.spec = spec.text;
        self.left_out.clear();
        for left in spec.left_out {
            let subject = self.marked_by(left.member.placed.id, checked);
            self.left_out.extend(subject.map(|subject| (subject, left.why)));
        }
        Ok(self)
    }

    /// A warning, if this release does not read the spec. That of the pinned one is the patterns' fault.
    pub(super) fn unreadable_spec(&self, session: &Session<'_>) -> Result<Option<Diagnostic>> {
        let release = session.release()?;
        let Some(spec) = self.spec.as_ref().filter(|_| wheel_of(&release) != Some(PINNED_RELEASE))
        else {
            return Ok(None);
        };
        Ok(match session.tools.parse(spec.as_bytes())? {
            Parsed::Valid(_) => None,
            Parsed::Invalid(output) => Some(cannot_take_probes(&release, output.excerpt())),
        })
    }

    /// The position of the subject whose pattern leaves `mark`.
    pub(super) fn marked_by(&self, mark: usize, checked: &Checked<'_, '_>) -> Option<usize> {
        self.subjects.iter().copied().find(|it| checked.subjects[*it].ids().0 == Some(mark))
    }
}

/// The processor of a subject that a spec could apply.
fn processor_of<'s>(subject: &'s Subject<'_, '_>, checked: &Checked<'_, '_>) -> Option<&'s Target> {
    let is_sound = !subject.has_fault && !subject.lacks_its_kernel;
    let configures = subject.pattern?.pattern.config().is_some();
    let target = subject.target.as_ref()?;
    (is_sound && configures && checked.answers.facts(target).is_some()).then_some(target)
}

/// Those of one subject's file, on its processor.
pub(super) fn of_same_file(position: usize, checked: &Checked<'_, '_>) -> Option<Group> {
    let own = &checked.subjects[position];
    let processor = processor_of(own, checked)?;
    let placed = own.pattern?;
    let is_member = |other: &usize| {
        let subject = &checked.subjects[*other];
        let is_sibling =
            subject.pattern.is_some_and(|it| it.file == placed.file && it.id != placed.id);
        *other == position || is_sibling && processor_of(subject, checked) == Some(processor)
    };
    Some(Group::new(processor, (0..checked.subjects.len()).filter(is_member).collect()))
}

/// The subjects of `members`, on each processor that they have.
pub(super) fn of_members(members: &[Member<'_, '_>], checked: &Checked<'_, '_>) -> Vec<Group> {
    let ids = |member: &Member<'_, '_>| (Some(member.placed.id), member.kernel.map(|it| it.id));
    let mut all: Vec<Group> = Vec::new();
    for (position, subject) in checked.subjects.iter().enumerate() {
        let is_member = members.iter().any(|member| ids(member) == subject.ids());
        let Some(processor) = processor_of(subject, checked).filter(|_| is_member) else {
            continue;
        };
        match all.iter_mut().find(|group| group.processor == *processor) {
            Some(group) => group.subjects.push(position),
            None => all.push(Group::new(processor, vec![position])),
        }
    }
    all
}

/// Sets of subjects that some device gets at once, so that each subject is in one at least. There are
/// several for a processor only where files replace each other, as those of conflicting components do.
pub(super) fn of_devices(linked: &Linked<'_>, checked: &Checked<'_, '_>) -> Vec<Group> {
    let subjects = &checked.subjects;
    let go_together = |a: usize, b: usize| {
        let Some((one, other)) = subjects[a].pattern.zip(subjects[b].pattern) else { return false };
        one.id != other.id && !linked.views_with_both(one.file, other.file).is_empty()
    };
    let mut all: Vec<Group> = Vec::new();
    for (first, subject) in subjects.iter().enumerate() {
        let Some(processor) = processor_of(subject, checked) else { continue };
        if all.iter().any(|group| group.subjects.contains(&first)) {
            continue;
        }
        let mut members = vec![first];
        for other in (first + 1..subjects.len()).chain(0..first) {
            if processor_of(&subjects[other], checked) == Some(processor)
                && members.iter().all(|member| go_together(*member, other))
            {
                members.insert(members.partition_point(|member| *member < other), other);
            }
        }
        all.push(Group::new(processor, members));
    }
    all
}
