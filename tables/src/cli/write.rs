//! Writing the outputs of `ukembed embed`.

use super::emission::{Emission, Emit};
use super::replacing::objection;
use super::{c, cmake, depfile, json};
use crate::layout::Layout;
use crate::plan::Request;
use crate::rust;
use ukembed_catalog::Selection;
use ukembed_diagnostics::Result;
use ukembed_host::output::{self, Outputs};

type Writer = fn(&Layout<'_>, &Emission) -> String;

/// The ending of each output's name, and what writes its text.
fn sources(emission: &Emission) -> Vec<(&'static str, Writer)> {
    let mut sources: Vec<(_, Writer)> = Vec::new();
    if emission.emit.contains(&Emit::Rust) {
        sources.push((".rs", |layout, _| rust::source(layout, None).0));
    }
    // The C file checks the others, so it comes first: one from an older ukembed would not.
    if emission.has_c() {
        sources.push((".c", |layout, emission| c::source(layout, emission.flatten)));
        sources.push((".h", |layout, _| c::header(layout)));
    }
    if emission.emit.contains(&Emit::Cmake) {
        sources.push(("Config.cmake", |layout, _| cmake::source(layout)));
    }
    if emission.emit.contains(&Emit::Json) {
        sources.push((".json", |layout, _| json::source(layout)));
    }
    sources
}

/// Refuses a wrong call before the time of verifying is spent.
pub(crate) fn check(
    request: &Request,
    emission: &Emission,
    selection: &Selection<'_>,
) -> Result<()> {
    if emission.has_c() {
        c::check_name(&request.name)?;
    }
    if emission.flatten {
        c::flat_names(selection)?;
    }
    let tables = sources(emission).into_iter().map(|(ending, _)| request.output_path(ending));
    for path in tables.chain(emission.depfile.iter().map(|(path, _)| path.clone())) {
        output::check(&path, &|file| objection(file, request, emission, selection.catalog))?;
    }
    Ok(())
}

pub(crate) fn write(request: &Request, emission: &Emission, layout: &Layout<'_>) -> Result<()> {
    let mut outputs = Outputs::default();
    for (ending, source) in sources(emission) {
        outputs.add(request.output_path(ending), source(layout, emission).into());
    }
    // It comes last, since it says that the others are done.
    if let Some((path, start)) = &emission.depfile {
        outputs.add_dated(path.clone(), depfile::rule(path, &request.dir)?.into(), *start);
    }
    let catalog = layout.selection.catalog;
    Ok(outputs.write_unless(&|file| objection(file, request, emission, catalog))?)
}
