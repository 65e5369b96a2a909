//! `ukembed match` on a large model, against IREE's own compile to the same stage.

use super::Bench;
use super::measure::{once, pair, show_both, show_time};
use crate::shell::{Result, root};
use std::fs;

const DISPATCHES: usize = 1000;
const MODEL: &str = "large-model.mlir";
const SPEC: &str = "large-model-spec.mlir";
const FLAGS: [&str; 6] = [
    "--iree-hal-target-device=hip",
    "--iree-rocm-target=gfx942",
    "--mlir-disable-threading",
    "--compile-to=executable-configurations",
    "-o",
    "/dev/null",
];

pub fn against_compile(bench: &Bench) -> Result {
    let catalog = root().join("ukernels");
    fs::write(bench.dir.join(MODEL), (0..DISPATCHES).map(layer).collect::<String>())?;
    once(bench.ukembed("spec", &catalog).args(["--device=gfx942", "--level=check", "-o", SPEC]))?;
    let ours = || {
        let mut command = bench.ukembed("match", &catalog);
        command.args([MODEL, "--device=gfx942", "--no-cache", "--format=json"]);
        command
    };
    let result: serde_json::Value = serde_json::from_slice(&ours().output()?.stdout)?;
    let ops = result["ops"].as_array().ok_or("no ops")?;
    let served = ops.iter().filter(|op| op["kernel"].is_string()).count();
    println!("The model has {} dispatches, of which kernels serve {served}", ops.len());

    let theirs = |flags: &[&str]| {
        once(bench.command(bench.iree.join("iree-compile")).arg(MODEL).args(FLAGS).args(flags))
    };
    let spec = format!("--iree-codegen-tuning-spec-path={SPEC}");
    let with_spec = pair(1, || once(&mut ours()), || theirs(&[&spec]))?;
    show_both("`match` against `iree-compile` with the catalog's spec", with_spec);
    show_time("The same, with no spec", [with_spec[0], theirs(&[])?]);
    Ok(())
}

/// A matmul and its truncation. No two have one shape, since IREE would merge them.
fn layer(index: usize) -> String {
    let (m, n, k) = (128 * (1 + index % 10), 64 * (2 + index / 10 % 10), 256 * (1 + index / 100));
    let (a, b) = (format!("tensor<{m}x{k}xf16>"), format!("tensor<{n}x{k}xf16>"));
    let (wide, narrow) = (format!("tensor<{m}x{n}xf32>"), format!("tensor<{m}x{n}xf16>"));
    format!(
        "func.func @layer{index}(%a: {a}, %b: {b}) -> {narrow} {{
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : {wide}
  %start = linalg.fill ins(%zero : f32) outs(%room : {wide}) -> {wide}
  %sum = linalg.matmul indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %b : {a}, {b}) outs(%start : {wide}) -> {wide}
  %result = arith.truncf %sum : {wide} to {narrow}
  return %result : {narrow}
}}
"
    )
}
