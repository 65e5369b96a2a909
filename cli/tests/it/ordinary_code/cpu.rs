//! What IREE's CPU back end makes of ops. It shares no code with the emulator.

use super::ops::{Op, list};
use super::tensor::Tensor;
use crate::support::*;
use std::path::PathBuf;
use ukembed_host::env;

const FLAGS: [&str; 5] = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--iree-input-demote-f64-to-f32=false",
    "--mlir-disable-threading",
];

/// The bytes of each op's result.
pub fn results(ops: &[&Op]) -> Vec<Vec<u8>> {
    let p = Project::empty();
    let functions = ops.iter().enumerate().map(|(index, op)| function(&format!("op{index}"), op));
    p.write("ops.mlir", functions.collect::<String>());
    let mut compile = p.command(iree_dir().join("iree-compile"));
    compile.args(["ops.mlir", "-o", "ops.vmfb"]).args(FLAGS).run().passes();
    ops.iter().enumerate().map(|(index, op)| call(&p, &format!("op{index}"), op)).collect()
}

fn call(p: &Project, function: &str, op: &Op) -> Vec<u8> {
    let mut command = p.command(iree_run_module());
    command.args(["--module=ops.vmfb", "--device=local-sync", "--output=@result.bin"]);
    command.arg(format!("--function={function}"));
    for (index, (operand, bytes)) in op.operands.iter().zip(op.inputs()).enumerate() {
        p.write(&format!("{index}.bin"), bytes);
        command.arg(format!("--input={}=@{index}.bin", parameter(operand).sizes_and_element()));
    }
    command.run().passes();
    std::fs::read(p.path("result.bin")).unwrap()
}

fn iree_run_module() -> PathBuf {
    env::cache_home().unwrap().join("test-tools/iree-runtime/iree/_runtime_libs/iree-run-module")
}

/// IREE's runtime has no type of four bits, so such an operand is passed as bytes.
fn parameter(operand: &Tensor) -> Tensor {
    let mut parameter = operand.clone();
    if operand.format().bits() == 4 {
        *parameter.dims.last_mut().unwrap() /= 2;
        parameter.element = "i8".into();
    }
    parameter
}

fn function(name: &str, op: &Op) -> String {
    let (mut parameters, mut casts) = (Vec::new(), String::new());
    let mut body = op.text("");
    for (index, operand) in op.operands.iter().enumerate() {
        let passed = parameter(operand);
        if operand.element.starts_with("f8") && op.result().element == "f16" {
            // The CPU back end widens these to f32 only, and f16 holds each of them.
            let [wide, half] =
                ["f32", "f16"].map(|it| Tensor { element: it.into(), ..operand.clone() });
            parameters.push(format!("%narrow{index}: {operand}"));
            casts += &format!(
                "%wide{index} = arith.extf %narrow{index} : {operand} to {wide}
                %kept{index} = util.optimization_barrier %wide{index} : {wide}
                %operand{index} = arith.truncf %kept{index} : {wide} to {half}\n"
            );
            body = body.replace(&operand.to_string(), &half.to_string());
        } else if passed == *operand {
            parameters.push(format!("%operand{index}: {operand}"));
        } else {
            parameters.push(format!("%bytes{index}: {passed}"));
            casts += &format!(
                "%operand{index} = iree_tensor_ext.bitcast %bytes{index} : {passed} -> {operand}\n"
            );
        }
    }
    format!(
        "func.func @{name}({parameters}) -> {result} {{\n{casts}{body}\nreturn %result : {result}\n}}\n",
        parameters = list(parameters),
        result = op.result(),
    )
}
