//! The ops of a model that `match` reports on: each dispatch's main op, and any other that was taken.

use super::sizes::{Sight, read_traced};
use std::collections::HashMap;
use ukembed_iree::configure::{Computation, Dispatch, ModelPlace, Stages, dispatches, read_op};
use ukembed_iree::spelling::LAUNCH_OP;
use ukembed_model::DispatchOp;
use ukembed_model::ir::{self, Definitions, Op, Text};
use ukembed_report::schema::matches::Fused;
use ukembed_verify::spec::marked::MarkedSpec;

pub(super) struct ModelOp {
    pub dispatch: String,
    pub place: Option<ModelPlace>,
    /// Where its dispatch is launched.
    pub calls: Vec<Option<ModelPlace>>,
    /// As the spec saw it.
    pub prepared: DispatchOp,
    /// The same, with the sizes that IREE knows and a spec cannot see.
    pub assumed: DispatchOp,
    pub computation: Computation,
    /// Before IREE prepared it for the spec. Only a main op can be known again there.
    pub source: Option<DispatchOp>,
    /// The `id` of the pattern that took it.
    pub mark: Option<usize>,
    /// For a main op, the others of its dispatch that have no entry of their own.
    pub fused: Vec<Fused>,
}

impl ModelOp {
    /// The keys of the attributes that it had when the spec ran, less those of IREE's own patterns.
    pub(super) fn keys(&self) -> Vec<&str> {
        let put_on = self.source.iter().flat_map(|source| &source.attributes);
        self.prepared.properties.iter().chain(put_on).map(String::as_str).collect()
    }

    /// Its source, if IREE has made an op with more loops of that.
    pub(super) fn before_expansion(&self) -> Option<&DispatchOp> {
        self.source
            .as_ref()
            .filter(|source| source.loops() > 0 && source.loops() < self.prepared.loops())
    }
}

/// The error says what could not be read.
pub(super) fn model_ops(
    stages: &Stages,
    spec: &MarkedSpec<'_, '_>,
) -> Result<Vec<ModelOp>, String> {
    let before = ir::read(&stages.sources, None)?;
    let after = ir::read(&stages.configurations, None)?;
    let calls = calls_in(&before);
    let mut sources: HashMap<_, Vec<_>> = HashMap::new();
    for source in dispatches(&before) {
        sources.entry(executable_name(&source)).or_default().push(source);
    }
    let mut ops = Vec::new();
    for dispatch in dispatches(&after) {
        let executable = executable_name(&dispatch);
        let source = sources.get(&executable).and_then(|sources| source_of(&dispatch, sources));
        let calls = calls.get(&(executable, source.unwrap_or(&dispatch).name.clone()));
        add_ops(&dispatch, source, calls.map_or(&[], Vec::as_slice), spec, &mut ops);
    }
    Ok(ops)
}

/// The places that launch each export of each executable. IREE makes one dispatch of equal ones,
/// such as a layer's.
fn calls_in(module: &Op<'_>) -> HashMap<(String, String), Vec<Option<ModelPlace>>> {
    let mut calls: HashMap<_, Vec<_>> = HashMap::new();
    for op in module.walk().into_iter().filter(|op| op.name == LAUNCH_OP) {
        // A launch names the dispatch once for each variant.
        let entries = op.get("entry_points").and_then(Text::items).unwrap_or_default();
        let symbols = entries.first().map(|entry| entry.symbols()).unwrap_or_default();
        if let [executable, .., export] = &symbols[..] {
            calls.entry((executable.clone(), export.clone())).or_default().push(ModelPlace::of(op));
        }
    }
    calls
}

fn executable_name(dispatch: &Dispatch<'_, '_>) -> String {
    dispatch.executable.string("sym_name").unwrap_or_default()
}

/// Specialisation names its copies of a dispatch by adding to the name.
fn source_of<'d, 'o, 'a>(
    dispatch: &Dispatch<'_, '_>,
    sources: &'d [Dispatch<'o, 'a>],
) -> Option<&'d Dispatch<'o, 'a>> {
    let candidates = sources.iter().filter(|source| dispatch.name.starts_with(&source.name));
    candidates.max_by_key(|source| source.name.len())
}

fn add_ops(
    dispatch: &Dispatch<'_, '_>,
    source: Option<&Dispatch<'_, '_>>,
    calls: &[Option<ModelPlace>],
    spec: &MarkedSpec<'_, '_>,
    ops: &mut Vec<ModelOp>,
) {
    let is_main = |op: &Op<'_>| dispatch.main_op.is_some_and(|main| std::ptr::eq(main, op));
    let others = dispatch.marks.iter().map(|mark| mark.op).filter(|op| !is_main(op));
    let definitions = Definitions::of(dispatch.function);
    for op in dispatch.main_op.into_iter().chain(others) {
        let mark = dispatch.marks.iter().find(|mark| std::ptr::eq(mark.op, op));
        let source = source.filter(|_| is_main(op));
        let taker = mark.and_then(|mark| spec.marked_by(mark.pattern));
        let annotated = taker.map_or(Vec::new(), |taker| taker.placed.pattern.keys());
        ops.push(ModelOp {
            dispatch: dispatch.name.clone(),
            place: ModelPlace::of(op),
            calls: calls.into(),
            prepared: read_traced(op, dispatch.function, Sight::Matcher),
            assumed: read_traced(op, dispatch.function, Sight::IntoBuffers),
            computation: Computation::read(op, &definitions, &annotated),
            source: source
                .and_then(|it| Some(read_traced(it.main_op?, it.function, Sight::Matcher))),
            mark: mark.map(|mark| mark.pattern),
            fused: if is_main(op) { fused_with(op, dispatch, &definitions) } else { Vec::new() },
        });
    }
}

fn fused_with<'a>(
    main: &Op<'a>,
    dispatch: &Dispatch<'_, 'a>,
    definitions: &Definitions<'_, 'a>,
) -> Vec<Fused> {
    let has_entry = |op: &Op<'a>| {
        std::ptr::eq(op, main) || dispatch.marks.iter().any(|mark| std::ptr::eq(mark.op, op))
    };
    let fused = |op: &Op<'a>| {
        let DispatchOp { name, operands, .. } = read_op(op, definitions);
        Fused {
            op: name,
            shapes: operands.iter().map(|operand| operand.kind.to_string()).collect(),
            short_shapes: operands.iter().map(|it| it.kind.sizes_and_element()).collect(),
            body: Computation::read(op, definitions, &[]).body.formula,
        }
    };
    dispatch.working_ops().into_iter().filter(|op| !has_entry(op)).map(fused).collect()
}
