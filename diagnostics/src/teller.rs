//! Telling findings as they become known, and still each cause once.

use crate::causes::identity;
use crate::{Cause, Diagnostic, Severity, causes};
use std::collections::HashMap;

#[derive(Debug, Default)]
pub struct Teller {
    /// By cause, the findings that a message has covered. The first is the one that it showed.
    told: HashMap<String, Vec<Diagnostic>>,
}

impl Teller {
    /// A message for each cause that has had none.
    pub fn new_causes<'a>(
        &mut self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
    ) -> Vec<Diagnostic> {
        let mut messages = Vec::new();
        for cause in causes(findings) {
            self.told.entry(identity(cause.first)).or_insert_with(|| {
                messages.push(cause.told());
                [cause.first].into_iter().chain(cause.others).cloned().collect()
            });
        }
        messages
    }

    /// Once all findings are known: the new causes, and then a note for each earlier one that has
    /// shown in more places since its message.
    pub fn the_rest<'a>(
        &mut self,
        all: impl IntoIterator<Item = &'a Diagnostic>,
    ) -> Vec<Diagnostic> {
        let all = Vec::from_iter(all);
        let mut messages = self.new_causes(all.iter().copied());
        for cause in causes(all) {
            let told = &self.told[&identity(cause.first)];
            let is_untold = |finding: &&Diagnostic| !told.iter().any(|it| is_same(it, finding));
            let others =
                Vec::from_iter([cause.first].into_iter().chain(cause.others).filter(is_untold));
            if let Some(also) = (Cause { first: &told[0], others }).also() {
                let message = format!("as above, {}", told[0].message);
                messages.push(Diagnostic::new(Severity::Note, told[0].rule, message).note(also));
            }
        }
        messages
    }
}

fn is_same(a: &Diagnostic, b: &Diagnostic) -> bool {
    (&a.subject, &a.place, &a.targets) == (&b.subject, &b.place, &b.targets)
}

#[test]
fn a_cause_gets_one_message_and_later_places_one_note() {
    let on = |target: &str| {
        let fault =
            Diagnostic::error(crate::Rule::Race, format!("on {target}")).caused_by("kernel".into());
        fault.targets(crate::Target::builtin(target))
    };
    let all =
        [on("gfx90a"), on("gfx942"), on("gfx950"), Diagnostic::error(crate::Rule::Budget, "over")];
    let mut teller = Teller::default();
    assert_eq!(teller.new_causes(&all[1..2]).len(), 1);
    assert!(teller.new_causes(&all[..1]).is_empty());
    let [budget, also] = &teller.the_rest(&all)[..] else { panic!() };
    assert_eq!(budget.message, "over");
    assert_eq!(also.message, "as above, on gfx942");
    assert_eq!(also.notes, ["also for gfx90a, gfx950"]);
}
