//! How many workgroups a compiled dispatch is launched with.

use super::launch::Launch;
use crate::mlir::list;
use ukembed_host::Result;
use ukembed_iree::Code;
use ukembed_iree::Toolchain;
use ukembed_model::ir;

/// IREE's own formula, folded for the launch's sizes. `None` if it does not fold to numbers.
pub fn grid(tools: &Toolchain, code: &Code, launch: &Launch) -> Result<Option<[u32; 3]>> {
    let Some(function) =
        code.counted.as_ref().and_then(|ir| counting_function(ir, &launch.workload))
    else {
        return Ok(None);
    };
    let flags = ["-", "--canonicalize", "--mlir-print-op-generic", "--mlir-print-local-scope"];
    let output = tools.run("iree-opt", flags, function.into())?;
    Ok(returned_numbers(&String::from_utf8_lossy(&output.stdout)))
}

fn counting_function(executable: &str, workload: &[i64]) -> Option<String> {
    let executable = ir::read(executable, None).ok()?;
    let export = executable.walk().into_iter().find(|op| op.name == "hal.executable.export")?;
    let count = export.blocks().next()?;
    let ((device, device_type), sizes) = count.arguments.split_first()?;
    let (last, ops) = count.ops.split_last()?;
    let mut body = String::new();
    for (position, (size, _)) in sizes.iter().enumerate() {
        body += &format!(
            "{} = arith.constant {} : index\n",
            size.name,
            workload.get(position).unwrap_or(&1)
        );
    }
    body.extend(ops.iter().flat_map(|op| [op.source, "\n"]));
    Some(format!(
        "func.func @count({}: {device_type}) -> (index, index, index) {{\n{body}return {} : index, index, index\n}}",
        device.name,
        list(&last.operands)
    ))
}

fn returned_numbers(module: &str) -> Option<[u32; 3]> {
    let module = ir::read(module, None).ok()?;
    let ops = module.walk();
    let number = |value| {
        let constant = ops.iter().find(|op| op.results.contains(value))?;
        u32::try_from(constant.int("value")?).ok()
    };
    let [x, y, z] = &ops.last()?.operands[..] else { return None };
    Some([number(x)?, number(y)?, number(z)?])
}
