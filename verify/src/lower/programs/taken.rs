//! The dispatches of a program that a group's spec takes.

use super::group::Group;
use crate::check::Checked;
use crate::lower::run::DispatchRun;
use crate::session::Session;
use ukembed_diagnostics::{Error, Place, Result};
use ukembed_host::process::Output;
use ukembed_iree::configure::{Configured, Input, ModelPlace, Request, dispatches};
use ukembed_model::ir::{self, Op};
use ukembed_probes::alone::Executable;

/// A dispatch, and one subject that took an op of it.
pub(super) struct Taken {
    pub subject: usize,
    /// What the rows call it.
    pub name: String,
    /// Where the op is in the user's program.
    pub place: Option<Place>,
    pub spec: String,
    /// The error says why it cannot be compiled alone.
    pub executable: std::result::Result<Executable, String>,
    pub run: DispatchRun,
    /// Whether the cost of its kernel is counted on it.
    pub is_counted: bool,
}

/// What became of a program.
pub(super) enum Divided {
    /// Each with the op's place in the program. Their names are those of the dispatches.
    Into(Vec<(Taken, Option<ModelPlace>)>),
    Rejected(Output),
}

pub(super) fn divide(
    session: &Session<'_>,
    checked: &Checked<'_, '_>,
    group: &Group,
    program: &[u8],
) -> Result<Divided> {
    let (processor, spec) = (group.members.processor.as_str(), group.spec.as_deref());
    let parts = [processor.as_bytes(), program, spec.unwrap_or_default().as_bytes()];
    let key = session.cache.key("stages", &parts);
    let (sources, configurations): (String, String) = match session.cache.get(&key) {
        Some(stages) => stages,
        None => {
            let request = Request { processor, input: Input::Bytes(program), flags: &[], spec };
            match session.tools.configure(&request)? {
                Configured::Rejected(output) => return Ok(Divided::Rejected(output)),
                Configured::Done(stages) => {
                    let stages = (stages.sources, stages.configurations);
                    session.cache.put(&key, &stages);
                    stages
                }
            }
        }
    };
    let (sources, configurations) = (read(&sources)?, read(&configurations)?);
    let (sources, mut found) = (dispatches(&sources), Vec::<(Taken, Option<ModelPlace>)>::new());
    for configured in dispatches(&configurations) {
        let Some(source) = sources.iter().find(|source| source.name == configured.name) else {
            return Err(Error::Setup(format!(
                "iree-compile renamed the dispatch {}",
                configured.name
            )));
        };
        for mark in &configured.marks {
            let Some(subject) = group.marked_by(mark.pattern, checked) else { continue };
            if !found.iter().any(|(it, _)| it.subject == subject && it.name == source.name) {
                let taken = Taken {
                    subject,
                    name: source.name.clone(),
                    place: None,
                    spec: spec.unwrap_or_default().into(),
                    executable: Executable::of(source),
                    run: DispatchRun::plan(source),
                    is_counted: false,
                };
                found.push((taken, ModelPlace::of(mark.op)));
            }
        }
    }
    Ok(Divided::Into(found))
}

fn read(stage: &str) -> Result<Op<'_>> {
    let start = stage.find("\"builtin.module\"").unwrap_or_default();
    ir::read(&stage[start..], Some(0))
        .map_err(|why| Error::Setup(format!("cannot read what iree-compile printed: {why}")))
}
