//! The dispatches of a program that a group's spec takes.

use super::group::Group;
use crate::cases::case::{Case, Origin, Program};
use crate::cases::fingerprint::fingerprint;
use crate::cases::subject::CaseSubject;
use crate::check::Checked;
use crate::session::Session;
use ukembed_diagnostics::{Error, Result};
use ukembed_host::process::Output;
use ukembed_iree::KERNEL;
use ukembed_iree::configure::{
    Configured, Dispatch, Input, ModelPlace, Request, Stages, dispatches,
};
use ukembed_model::ir::{self, Op, quote};
use ukembed_probes::dispatch::{Executable, launch_and_oracle};

/// A dispatch, as a case of one subject that took an op of it.
pub(super) struct DispatchCase<'a> {
    /// Its origin is the example, until the caller says otherwise.
    pub case: Case<'a>,
    pub dispatch: String,
    /// Of the op, in the program.
    pub place: Option<ModelPlace>,
}

/// The error is what IREE said of a program that it rejects.
pub(super) type Divided<'a> = std::result::Result<Vec<DispatchCase<'a>>, Output>;

pub(super) fn divide<'a>(
    session: &Session<'_>,
    checked: &'a Checked<'_, '_>,
    group: &Group,
    program: &[u8],
) -> Result<Divided<'a>> {
    let stages = match configure(session, group, program)? {
        Ok(stages) => stages,
        Err(output) => return Ok(Err(output)),
    };
    let sources = read(&stages.sources)?;
    let sources = dispatches(&sources);
    let mut found = Vec::new();
    for configured in dispatches(&read(&stages.configurations)?) {
        let name = &configured.name;
        let renamed = || Error::Setup(format!("iree-compile renamed the dispatch {name}"));
        let source = sources.iter().find(|source| source.name == *name).ok_or_else(renamed)?;
        let mut takers: Vec<(CaseSubject<'a>, Option<ModelPlace>)> = Vec::new();
        for mark in &configured.marks {
            if let Some(position) = group.marked_by(mark.pattern, checked)
                && takers.iter().all(|(known, _)| known.position != position)
            {
                let taker = CaseSubject::at(position, checked);
                takers.extend(taker.map(|it| (it, ModelPlace::of(mark.op))));
            }
        }
        // With no other pattern in its spec, an edit to another kernel does not compile it again.
        let mut subjects = group.subjects.clone();
        subjects.retain(|position| takers.iter().any(|(taker, _)| taker.position == *position));
        let own = Group::new(&group.processor, subjects).with_spec(session, checked)?;
        let spec = own.spec.unwrap_or_default();
        for (subject, place) in takers {
            let case = case(subject, source, &spec);
            found.push(DispatchCase { case, dispatch: name.clone(), place });
        }
    }
    Ok(Ok(found))
}

fn configure(
    session: &Session<'_>,
    group: &Group,
    program: &[u8],
) -> Result<std::result::Result<Stages, Output>> {
    let processor = group.processor.as_str();
    let spec = group.spec.as_deref();
    let patterns = fingerprint(spec.unwrap_or_default());
    let key = session.cache.key("stages", &[processor.as_bytes(), program, patterns.as_bytes()]);
    session.cache.get_or_try(&key, || {
        let request = Request { processor, input: Input::Bytes(program), flags: &[], spec };
        Ok(match session.tools.configure(&request)? {
            Configured::Done(stages) => Ok(stages),
            Configured::Rejected(output) => Err(output),
        })
    })
}

fn read(stage: &str) -> Result<Op<'_>> {
    let start = stage.find("\"builtin.module\"").unwrap_or_default();
    ir::read(&stage[start..], Some(0))
        .map_err(|why| Error::Setup(format!("cannot read what iree-compile printed: {why}")))
}

fn case<'a>(subject: CaseSubject<'a>, dispatch: &Dispatch<'_, '_>, spec: &str) -> Case<'a> {
    let spec = with_kernel_known(spec, &subject).into();
    let (program, shapes) = match Executable::of(dispatch) {
        Ok(Executable { text, shapes }) => (Program::Dispatch { executable: text, spec }, shapes),
        Err(why) => (Program::Missing(why), Vec::new()),
    };
    let (launch, oracle) = launch_and_oracle(dispatch);
    Case { subject, origin: Origin::Example, program, launch, oracle, shapes, is_counted: false }
}

/// With the locations of the subject's kernel under the name by which they are known again.
fn with_kernel_known(spec: &str, subject: &CaseSubject<'_>) -> String {
    let Some(kernel) = subject.kernel else { return spec.into() };
    let [path, known] = [&kernel.source.path, KERNEL].map(|file| format!("loc({}:", quote(file)));
    spec.replace(&path, &known)
}
