//! Why an op got no pattern, and whether our model of the patterns would have chosen as IREE did.

use super::model_ops::ModelOp;
use super::reason::Reason;
use ukembed_iree::spelling::{VOCABULARY, key_of};
use ukembed_model::{Aspect, DispatchOp, Evaluation, Part, Pattern, Size, evaluate};
use ukembed_report::schema::matches::Miss;
use ukembed_report::wording;
use ukembed_verify::spec::marked::MarkedSpec;
use ukembed_verify::spec::member::Member;

const MOST_MISSES: usize = 3;

/// How far a pattern is from an op, the nearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    /// Its conditions hold, and something else kept it from the op.
    None,
    Details,
    /// It is for this family of ops, and fails at a condition that is not modelled.
    Unmodelled,
    LayoutOrElements,
    LayoutAndElements,
    /// Nothing that is modelled says what ops it is for.
    Unknown,
    OtherKind,
}

/// A pattern that did not take the op.
struct Candidate<'c, 'p, 'a> {
    member: Member<'p, 'a>,
    evaluation: Evaluation<'a>,
    reason: Reason,
    /// Why the spec does not hold it.
    left_out: Option<&'c str>,
    /// Why the spec does not give its kernel such an op, whatever the pattern admits.
    refusal: Option<String>,
}

impl Candidate<'_, '_, '_> {
    fn distance(&self) -> Distance {
        let fit = &self.evaluation;
        match (fit.fails_in(Aspect::Layout), fit.fails_in(Aspect::Elements)) {
            _ if fit.fails_in(Aspect::Kind) => Distance::OtherKind,
            (true, true) => Distance::LayoutAndElements,
            (true, false) | (false, true) => Distance::LayoutOrElements,
            _ if fit.holds() => Distance::None,
            _ if !fit.mismatches.is_empty() => Distance::Details,
            _ if self.member.placed.pattern.family().is_some() => Distance::Unmodelled,
            _ => Distance::Unknown,
        }
    }

    fn explain(&self, op: &ModelOp) -> String {
        let pattern = self.member.placed.pattern;
        let label = self.member.placed.label();
        if !self.evaluation.mismatches.is_empty() {
            let reason = self.reason.sentence(&label);
            return match split_that_matters(op, pattern, &self.evaluation) {
                Some(split) => format!("{split}: {reason}"),
                None => reason,
            };
        }
        if let Some(refusal) = &self.refusal {
            return refusal.clone();
        }
        match (self.left_out, earlier_configuration(op, pattern), &self.evaluation.unknown) {
            (Some(why), _, None) => format!("{label} fits, and the spec leaves it out: {why}"),
            (Some(why), _, Some(_)) => {
                format!("{label} may fit, and the spec leaves it out: {why}")
            }
            (None, Some(what), _) => {
                format!("{what}, and {label} takes only an op with no configuration")
            }
            (None, None, Some(what)) => {
                format!(
                    "{label} fails at a condition that ukembed does not model, of which the first is {what}"
                )
            }
            (None, None, None) => {
                format!("{label} fits by ukembed's model, and IREE did not apply it")
            }
        }
    }
}

/// The nearest patterns, for an op that got none.
pub(super) fn misses(op: &ModelOp, spec: &MarkedSpec<'_, '_>) -> Vec<Miss> {
    let held = spec.held.iter().map(|member| (*member, None));
    let left_out =
        spec.left_out.iter().map(|left_out| (left_out.member, Some(left_out.why.as_str())));
    let keys = op.keys();
    let mut candidates = Vec::new();
    for (member, left_out) in held.chain(left_out) {
        let pattern = member.placed.pattern;
        // What specialises or rewrites a program is no alternative to IREE's own code for an op.
        if left_out.is_some() && pattern.config().is_none() && pattern.kernel().is_none() {
            continue;
        }
        let mut judged = &op.prepared;
        // It may be left out because it names the op as the model has it.
        if left_out.is_some() && evaluate(pattern, judged, &keys).fails_in(Aspect::Kind) {
            judged = op.source.as_ref().unwrap_or(judged);
        }
        let evaluation = evaluate(pattern, judged, &keys);
        let assumed = if std::ptr::eq(judged, &op.prepared) { &op.assumed } else { judged };
        let reason = Reason::of(&evaluation, judged, assumed);
        let refusal = left_out.map_or_else(|| refusal(op, member, spec), |_| None);
        candidates.push(Candidate { member, evaluation, reason, left_out, refusal });
    }
    candidates.sort_by_key(|candidate| (candidate.distance(), candidate.reason.clause_count()));
    let Some(nearest) = candidates.first().map(Candidate::distance) else { return Vec::new() };
    candidates.retain(|candidate| candidate.distance() == nearest);
    // Patterns for other kinds of op all have the same to say.
    candidates.truncate(if nearest == Distance::OtherKind { 1 } else { MOST_MISSES });
    let miss = |candidate: &Candidate<'_, '_, '_>| Miss {
        pattern: candidate.member.placed.item().name,
        reason: candidate.explain(op),
    };
    candidates.iter().map(miss).collect()
}

/// `taker` is the pattern that IREE gave the op.
pub(super) fn disagreement(
    op: &ModelOp,
    taker: Option<Member<'_, '_>>,
    spec: &MarkedSpec<'_, '_>,
) -> Option<String> {
    let keys = op.keys();
    let applied = taker.map_or("no pattern".into(), |taker| taker.placed.label());
    for member in &spec.held {
        let placed = member.placed;
        let fit = evaluate(placed.pattern, &op.prepared, &keys);
        if taker.is_some_and(|taker| taker.placed.id == placed.id) {
            let reason = if fit.mismatches.is_empty() {
                refusal(op, *member, spec)?
            } else {
                Reason::of(&fit, &op.prepared, &op.assumed).sentence(&placed.label())
            };
            return Some(format!("IREE applied {applied}, though by ukembed's model {reason}"));
        }
        if fit.holds()
            && earlier_configuration(op, placed.pattern).is_none()
            && refusal(op, *member, spec).is_none()
        {
            let expected = placed.label();
            return Some(format!("IREE applied {applied}, and ukembed's model expects {expected}"));
        }
    }
    None
}

fn refusal(op: &ModelOp, member: Member<'_, '_>, spec: &MarkedSpec<'_, '_>) -> Option<String> {
    spec.domains.refusal(member, &op.prepared, &op.computation)
}

pub(super) fn spares_configured(pattern: &Pattern) -> bool {
    pattern.matcher().is_none_or(|matcher| matcher.spares_configured)
}

/// What had configured the op before the spec ran, if that keeps `pattern` from it.
fn earlier_configuration(op: &ModelOp, pattern: &Pattern) -> Option<&'static str> {
    let keys = op.keys();
    if !spares_configured(pattern) {
        None
    } else if keys.contains(&key_of(Part::Config))
        || keys.contains(&VOCABULARY.config_keys.lowering)
    {
        Some("the model configures the op itself")
    } else if op.prepared.attributes.iter().any(|key| key == key_of(Part::Kernel)) {
        Some("one of IREE's own kernels has taken the op")
    } else {
        None
    }
}

/// Says which sizes IREE has split, if the op had the pattern's layout before that.
fn split_that_matters(
    op: &ModelOp,
    pattern: &Pattern,
    evaluation: &Evaluation<'_>,
) -> Option<String> {
    let source = op.before_expansion().filter(|_| evaluation.fails_in(Aspect::Layout))?;
    let before = evaluate(pattern, source, &op.keys());
    if before.fails_in(Aspect::Layout) || before.fails_in(Aspect::Kind) {
        return None;
    }
    let multiples: Vec<_> =
        (0..source.loops()).filter_map(|index| dynamic_multiple(source, index)).collect();
    if multiples.is_empty() {
        return None;
    }
    Some(format!("{}, so it splits that size in two", multiples.join("; ")))
}

fn dynamic_multiple(op: &DispatchOp, index: usize) -> Option<String> {
    let known = op.sizes_of_loop(index).into_iter().find_map(|(_, size)| match size {
        Size::Dynamic(bounds) if bounds.multiple > Some(1) => wording::knowledge(bounds),
        _ => None,
    })?;
    Some(format!("{} is dynamic and IREE knows it to be {known}", wording::loop_name(op, index)))
}
