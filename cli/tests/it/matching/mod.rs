//! `ukembed match`, held against the real `iree-compile`.

mod choices;
mod inputs;
pub mod models;
mod reasons;

use crate::support::*;
use serde_json::Value;
use std::collections::BTreeMap;

/// Stops IREE from splitting a dynamic size that it knows to be a multiple.
pub const NO_SPLIT: &str = "--iree-codegen-block-dynamic-dimensions-of-contractions=false";

/// The result for `model.mlir` and the catalog `k` on gfx942.
fn matches(p: &Project, arguments: &str) -> Value {
    p.run(&format!("match k model.mlir --device gfx942 --format json {arguments}")).passes().json()
}

/// The first op of the first dispatch of a function.
#[track_caller]
pub fn op_of<'v>(result: &'v Value, function: &str) -> &'v Value {
    let start = format!("{function}_dispatch_");
    let mut ops = result["ops"].as_array().unwrap().iter();
    let found = ops.find(|op| op["dispatch"].as_str().unwrap().starts_with(&start));
    found.unwrap_or_else(|| panic!("no dispatch of @{function} in {result:#}"))
}

/// What holds the `pattern` and the `kernel` that an IREE built with the patterns gives an op.
#[track_caller]
pub fn built_in(op: &Value) -> &Value {
    assert!(op["built_in"]["unknown"].is_null(), "{op:#}");
    if op["built_in"].is_null() { op } else { &op["built_in"] }
}

/// The function's op got nothing, and the nearest pattern's reason holds `words`.
#[track_caller]
pub fn assert_misses(result: &Value, function: &str, words: &str) {
    let op = op_of(result, function);
    let reason = op["misses"][0]["reason"].as_str().unwrap_or_default();
    assert!(reason.contains(words), "no {words:?} in {op:#}");
    assert!(op["pattern"].is_null() && op["disagreement"].is_null(), "{op:#}");
}

/// Compiles `model.mlir` without ukembed. For each dispatch, the name that follows `start` in it.
pub fn names_after(
    p: &Project,
    target: &str,
    flags: &str,
    start: &str,
) -> BTreeMap<String, Option<String>> {
    let flags = format!(
        "model.mlir --iree-hal-target-device=hip --iree-rocm-target={target} --mlir-disable-threading \
         --compile-to=executable-configurations --mlir-print-local-scope {flags}"
    );
    let run = p.command(iree_dir().join("iree-compile")).args(flags.split_whitespace()).run();
    let read = |function: &str| {
        let name =
            function.split_once(start).map(|(_, rest)| rest.split('"').next().unwrap().into());
        (function.split('(').next().unwrap().to_owned(), name)
    };
    run.passes().stdout.split("func.func @").skip(1).map(read).collect()
}

/// `match` gives each op what the spec of `ukembed spec` does, and a reason where that is nothing.
pub fn assert_agrees_with_the_spec(p: &Project, device: &str) -> Value {
    p.run(&format!("spec k --level check --device {device} -o spec.mlir")).passes();
    let flag = "--iree-codegen-tuning-spec-path=spec.mlir";
    let strategies = names_after(p, device, flag, "lowering_strategy = \"lower_");
    let result =
        p.run(&format!("match k model.mlir --device {device} --format json")).passes().json();
    let ops = result["ops"].as_array().unwrap();
    assert_eq!(ops.len(), strategies.len());
    for op in ops {
        let strategy = strategies[op["dispatch"].as_str().unwrap()].as_deref();
        let pattern = strategy.map(|strategy| strategy.split_once('_').unwrap().1);
        assert_eq!(op["pattern"].as_str(), pattern, "{op:#}");
        assert_eq!(op["kernel"].is_string(), pattern.is_some(), "{op:#}");
        assert!(op["disagreement"].is_null(), "{op:#}");
        let reason = op["misses"][0]["reason"].as_str();
        assert_eq!(
            reason.is_some_and(|reason| reason.contains(" needs ")),
            pattern.is_none(),
            "{op:#}"
        );
    }
    result
}
