//! Subjects that one spec holds together.

use crate::check::{Checked, Subject};
use crate::linked::Linked;
use crate::session::Session;
use crate::spec::marked::MarkedSpec;
use crate::spec::translate::Member;
use ukembed_diagnostics::{Result, Target};

/// Subjects on one processor, by their positions.
#[derive(Clone)]
pub(super) struct Members {
    pub processor: Target,
    pub subjects: Vec<usize>,
}

pub(super) struct Group {
    pub members: Members,
    /// `None` if it can hold none of them.
    pub spec: Option<String>,
    /// The subjects that the spec does not hold, and why.
    pub left_out: Vec<(usize, String)>,
}

impl Group {
    pub(super) fn new(
        session: &Session<'_>,
        checked: &Checked<'_, '_>,
        members: &Members,
    ) -> Result<Self> {
        let member = |position: &usize| {
            let subject = &checked.subjects[*position];
            Some(Member { placed: subject.pattern?, kernel: subject.kernel })
        };
        let all: Vec<_> = members.subjects.iter().filter_map(member).collect();
        let spec = MarkedSpec::new(session, &members.processor, &all)?;
        let mut group = Self { members: members.clone(), spec: spec.text, left_out: Vec::new() };
        for left in spec.left_out {
            let subject = group.marked_by(left.member.placed.id, checked);
            group.left_out.extend(subject.map(|subject| (subject, left.why)));
        }
        Ok(group)
    }

    /// The position of the subject whose pattern leaves `mark`.
    pub(super) fn marked_by(&self, mark: usize, checked: &Checked<'_, '_>) -> Option<usize> {
        self.members.subjects.iter().copied().find(|it| checked.subjects[*it].ids().0 == Some(mark))
    }
}

/// The processor of a subject that a spec could apply.
fn processor_of<'s>(subject: &'s Subject<'_, '_>, checked: &Checked<'_, '_>) -> Option<&'s Target> {
    let is_sound = !subject.has_fault && !subject.lacks_its_kernel;
    let configures = subject.pattern?.pattern.config().is_some();
    subject
        .target
        .as_ref()
        .filter(|target| is_sound && configures && checked.answers.facts(target).is_some())
}

/// Those of one subject's file, on its processor.
pub(super) fn of_same_file(position: usize, checked: &Checked<'_, '_>) -> Option<Members> {
    let own = &checked.subjects[position];
    let processor = processor_of(own, checked)?;
    let placed = own.pattern?;
    let is_member = |other: &usize| {
        let subject = &checked.subjects[*other];
        let is_sibling =
            subject.pattern.is_some_and(|it| it.file == placed.file && it.id != placed.id);
        *other == position || is_sibling && processor_of(subject, checked) == Some(processor)
    };
    let subjects = (0..checked.subjects.len()).filter(is_member).collect();
    Some(Members { processor: processor.clone(), subjects })
}

/// Sets of subjects that some device gets at once, so that each subject is in one at least. There are
/// several for a processor only where files replace each other, as those of conflicting components do.
pub(super) fn of_devices(linked: &Linked<'_>, checked: &Checked<'_, '_>) -> Vec<Members> {
    let subjects = &checked.subjects;
    let go_together = |a: usize, b: usize| {
        let (Some(one), Some(other)) = (subjects[a].pattern, subjects[b].pattern) else {
            return false;
        };
        one.id != other.id && !linked.views_with_both(one.file, other.file).is_empty()
    };
    let mut all: Vec<Members> = Vec::new();
    for (first, subject) in subjects.iter().enumerate() {
        let Some(processor) = processor_of(subject, checked) else { continue };
        if all.iter().any(|members| members.subjects.contains(&first)) {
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
        all.push(Members { processor: processor.clone(), subjects: members });
    }
    all
}
