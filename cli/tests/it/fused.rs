//! The probes with a fused consumer, each with a kernel that only they show to be broken.

use crate::edits::*;
use crate::probes::probes;
use crate::support::*;
use ukembed_model::ir::{self, Op};

pub const FUSED: [&str; 2] = ["fused-trunc", "fused-bias"];

/// Each lane writes its piece through a slice of rank 1.
const REDUCED_RANK: [Edit; 4] = [
    Sub(KERNEL, "tensor<1x4xf32>", "tensor<4xf32>"),
    Sub(
        KERNEL,
        "%piece = vector.transfer_write %total, %room[%c0, %c0] {in_bounds = [true, true]}
        : vector<1x4xf32>",
        "%flat = vector.shape_cast %total : vector<1x4xf32> to vector<4xf32>
    %piece = vector.transfer_write %flat, %room[%c0] {in_bounds = [true]} : vector<4xf32>",
    ),
    Sub(KERNEL, "(i, j) -> (i, j)", "(i) -> (i)"),
    Sub(KERNEL, "\"parallel\", \"parallel\"", "\"parallel\""),
];

/// Each lane claims the whole tile. On its own, IREE makes that a write of the lane's piece in
/// place. With a consumer, each lane applies it to the pieces of all.
const CLAIMS_THE_TILE: [Edit; 2] = [
    Sub(
        KERNEL,
        "%stored into %out[%row, %column] [1, 4] [1, 1]
          : tensor<1x4xf32>",
        "%whole into %out[0, 0] [16, 16] [1, 1] : tensor<16x16xf32>",
    ),
    Sub(
        KERNEL,
        "    scf.forall.in_parallel {",
        "    %whole = tensor.insert_slice %stored into %out[%row, %column] [1, 4] [1, 1]
        : tensor<1x4xf32> into tensor<16x16xf32>
    scf.forall.in_parallel {",
    ),
];

#[test]
fn a_kernel_that_compiles_only_on_its_own_fails_at_lower() {
    let p = Project::small(&REDUCED_RANK);
    let run = p.run("verify k --level lower --format json").fails_once(1, "error[lowering]");
    assert_eq!(probes(&run.says("with the `fused-trunc` probe"), "failed"), FUSED);
}

#[test]
fn a_kernel_that_is_right_only_on_its_own_fails_at_run() {
    let p = Project::small(&CLAIMS_THE_TILE);
    let run = p.run("verify k --level run --format json").exits(1).says("error[wrong-result]");
    assert_eq!(probes(&run, "failed"), FUSED);
}

#[test]
fn they_count_against_a_budget() {
    let p = Project::small(&CLAIMS_THE_TILE);
    // A dynamic K would take more registers than the consumer does.
    p.require_bound("%a", "%columns", "16", "16");
    let [_, bias] = keep_fused_probes(&p, "");
    let flags = "--compile-mode=hal-executable --iree-hal-dump-executable-intermediates-to=code";
    compile(&p, &bias, &format!("{flags} -o probe"));
    let line = p.command("sh").args(["-c", "grep '[.]vgpr_count' code/*.rocmasm"]).run().stdout;
    let used: u32 = line.split_whitespace().last().unwrap().parse().unwrap();
    p.write(MANIFEST, format!("budget.vector-registers = {}", used - 1));
    let run = p.run("verify k --level lower --format json").fails_once(1, "error[budget]");
    assert_eq!(probes(&run, "failed"), FUSED);
    assert_eq!(run.json()["kernels"][0]["worst"]["vector_registers"], "fused-trunc");

    p.write(MANIFEST, "budget.scratch = 0");
    p.run("verify k --level lower")
        .fails_once(1, "of scratch for each lane, and its `scratch` budget is 0")
        .says("in the `fused-trunc` probe");
}

#[test]
fn they_have_the_ops_that_iree_puts_in_one_dispatch() {
    let p = Project::small(&[]);
    for (probe, model) in keep_fused_probes(&p, "").iter().zip(models([48, 48, 16])) {
        let real = tensor_ops(&compile(&p, &model, "--compile-to=executable-sources").stdout);
        assert_eq!(tensor_ops(probe), real);
        assert_eq!(real.len(), 3, "{real:?}");
    }
}

/// Verifies a catalog of one pattern at `lower`. Returns its fused probes, in generic form.
pub fn keep_fused_probes(p: &Project, flags: &str) -> [String; 2] {
    p.wrap_iree(
        r#"case $* in *hal-executable\ *) input=$here/input$$; cat >"$input"; exec <"$input"
  grep -q %output "$input" && cp "$input" "$here/$(grep -q %in1 "$input" && echo bias || echo trunc).mlir";; esac"#,
    );
    p.run(&format!("verify k --level lower {flags}")).passes();
    ["trunc.mlir", "bias.mlir"].map(|file| {
        let mut opt = p.command(iree_dir().join("iree-opt"));
        opt.args([file, "--mlir-print-op-generic", "--mlir-print-local-scope"])
            .run()
            .passes()
            .stdout
    })
}

/// An f16 matmul of these M, N and K, followed by a `truncf`, and followed by a bias.
pub fn models([m, n, k]: [i64; 3]) -> [String; 2] {
    let (a, b) = (format!("tensor<{m}x{k}xf16>"), format!("tensor<{n}x{k}xf16>"));
    let (sums, narrow) = (format!("tensor<{m}x{n}xf32>"), format!("tensor<{m}x{n}xf16>"));
    let truncation = format!("%r = arith.truncf %c : {sums} to {narrow}");
    let bias = format!(
        "%rows = linalg.broadcast ins(%bias : tensor<{n}xf32>) outs(%room : {sums}) dimensions = [0]
%r = arith.addf %c, %rows : {sums}"
    );
    [(truncation, &narrow), (bias, &sums)].map(|(consumer, result)| {
        format!(
            "func.func @model(%a: {a}, %b: {b}, %bias: tensor<{n}xf32>) -> {result} {{
%zero = arith.constant 0.0 : f32
%room = tensor.empty() : {sums}
%zeros = linalg.fill ins(%zero : f32) outs(%room : {sums}) -> {sums}
%c = linalg.contract indexing_maps = {} ins(%a, %b : {a}, {b}) outs(%zeros : {sums}) -> {sums}
{consumer}
return %r : {result}
}}",
            crate::generated::MAPS[1]
        )
    })
}

pub fn compile(p: &Project, program: &str, flags: &str) -> Run {
    p.write("program.mlir", program);
    let fixed = "program.mlir --iree-hal-target-device=hip --iree-rocm-target=gfx942 \
                 --mlir-disable-threading --mlir-print-op-generic --mlir-print-local-scope";
    let mut compile = p.command(iree_dir().join("iree-compile"));
    compile.args(fixed.split_whitespace()).args(flags.split_whitespace()).run().passes()
}

/// What the first function with a fill in it does to its tensors. `printed` is a module, or a series of
/// dumps.
pub fn tensor_ops(printed: &str) -> Vec<String> {
    let functions = printed.match_indices("\"func.func\"");
    let mut functions = functions.map(|(at, _)| ir::read(&printed[at..], None).unwrap());
    let function = functions.find(|it| it.children().any(|op| op.name == "linalg.fill")).unwrap();
    let computes = |op: &&Op<'_>| {
        op.name.starts_with("linalg.") || op.name.ends_with("_shape") || op.name.ends_with("_tiled")
    };
    let describe = |op: &Op<'_>| {
        let keys = ["indexing_maps", "permutation", "reassociation", "static_inner_tiles"];
        let properties = keys.map(|key| op.get(key).unwrap_or_default().0);
        let body: Vec<_> = op.children().map(|inner| inner.name).collect();
        format!("{} {properties:?} {body:?} {}", op.name, op.signature)
    };
    function.children().filter(computes).map(describe).collect()
}
