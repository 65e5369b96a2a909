//! Taking one dispatch as far as the level asks.

use super::taken::Taken;
use super::{Probed, examples};
use crate::check::Checked;
use crate::lower::attempts::hidden_by_allowance;
use crate::lower::compile::{Compiled, compile};
use crate::lower::job::Attempt;
use crate::lower::kept_probes;
use crate::lower::run::Executable;
use crate::lower::tested::Tested;
use crate::session::Session;
use ukembed_catalog::{Level, Policy};
use ukembed_diagnostics::{Error, Result};
use ukembed_host::env;
use ukembed_iree::{Compilable, Configuration, Facts, KERNEL};
use ukembed_model::Shaped;
use ukembed_model::ir::quote;

fn subject<'c>(checked: &'c Checked<'_, '_>, taken: &Taken) -> Result<(Tested<'c>, &'c Facts)> {
    let tested = Tested::of(&checked.subjects[taken.subject]);
    let with_facts = tested.and_then(|it| Some((it, checked.answers.facts(it.processor)?)));
    with_facts.ok_or_else(|| Error::Setup("a spec held a pattern that has no processor".into()))
}

/// What messages call it.
fn described(taken: &Taken) -> String {
    if taken.name == examples::NAME {
        "the example".into()
    } else {
        format!("the dispatch {}", taken.name)
    }
}

fn shapes(taken: &Taken) -> Vec<Shaped> {
    taken.executable.as_ref().map(|executable| executable.shapes.clone()).unwrap_or_default()
}

pub(super) fn attempt(
    session: &Session<'_>,
    checked: &Checked<'_, '_>,
    taken: &Taken,
    policy: &Policy,
) -> Result<Attempt> {
    let ((tested, facts), level) = (subject(checked, taken)?, session.level);
    let program = match &taken.executable {
        Ok(executable) => Compilable {
            program: executable.text.clone(),
            configuration: Configuration::Spec(spec(taken, &tested)),
        },
        Err(why) => return Ok(Attempt::stopped_by(tested.not_done(Level::Lower, why))),
    };
    let is_explained = taken.is_counted && session.options.explain_cost;
    let objects = session.objects_in(&[&program.program, &taken.spec])?;
    let runner = session.tools.runner().map(|runner| env::stamp(&runner));
    let question =
        format!("{program:?} {level} {} {is_explained} {objects} {runner:?}", taken.is_counted);
    let key = session.cache.key("dispatch", &[question.as_bytes()]);
    if let Some(attempt) = Attempt::cached(session, &key) {
        return Ok(attempt);
    }
    let mut attempt = match compile(session, &tested, facts, program)? {
        Compiled::No(attempt) => attempt,
        Compiled::Yes { usage, .. } if level == Level::Lower => {
            Attempt::with_no_finding(level, usage)
        }
        Compiled::Yes { program, code, usage } => {
            let executable = Executable::new(program, code, usage);
            let (run, name) = (&taken.run, described(taken));
            let mut attempt =
                run.run(session, &tested, &executable, &name, &|it| !policy.allows(it))?;
            if taken.is_counted && attempt.reached == Level::Run {
                run.add_counts(session, &tested, &executable, &name, &mut attempt)?;
            }
            attempt
        }
    };
    attempt.cache_if_clean(session, &key);
    if !attempt.findings.iter().any(|finding| policy.is_fault(finding)) {
        attempt.findings.extend(hidden_by_allowance(&tested, &attempt, level));
    }
    Ok(attempt)
}

/// With the locations of the subject's kernel under the name by which they are known again.
fn spec(taken: &Taken, tested: &Tested<'_>) -> String {
    let Some(kernel) = tested.kernel else { return taken.spec.clone() };
    let [path, known] = [&kernel.source.path, KERNEL].map(|file| format!("loc({}:", quote(file)));
    taken.spec.replace(&path, &known)
}

/// Keeps a dispatch that did not compile, and points each finding at the program.
pub(super) fn finish(
    session: &Session<'_>,
    checked: &Checked<'_, '_>,
    taken: &Taken,
    mut attempt: Attempt,
) -> Result<Probed> {
    let ((tested, _), shapes) = (subject(checked, taken)?, shapes(taken));
    kept_probes::keep_failed(
        session,
        &tested,
        &taken.name,
        &described(taken),
        &shapes,
        &mut attempt,
    )?;
    if let Some(place) = &taken.place {
        for finding in &mut attempt.findings {
            finding.related.push((place.clone(), "the op in the program".into()));
        }
    }
    Ok(Probed { name: taken.name.clone(), shapes, attempt })
}
