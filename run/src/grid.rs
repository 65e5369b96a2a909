//! How many workgroups compiled code is launched with.

use ukembed_diagnostics::{Result, join};
use ukembed_emulate::Unmodelled;
use ukembed_iree::Code;
use ukembed_iree::spelling::FOLDING_FLAGS;
use ukembed_model::ir;
use ukembed_verify::cases::fingerprint;
use ukembed_verify::session::Session;

pub(crate) const UNKNOWN: &str = "its count of workgroups is not known";

pub(crate) fn count(grid: [u32; 3]) -> u64 {
    grid.iter().fold(1, |count, along| count.saturating_mul((*along).into()))
}

pub(crate) fn workgroup_id(number: u64, grid: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = grid.map(u64::from);
    [number % x, number / x % y, number / x / y].map(|id| id as u32)
}

pub(crate) fn workgroup_number(id: [u32; 3], grid: [u32; 3]) -> u64 {
    let [x, y, z] = id.map(u64::from);
    x + u64::from(grid[0]) * (y + u64::from(grid[1]) * z)
}

/// What the code says of a static count.
pub(crate) fn stated(code: &Code) -> [u32; 3] {
    std::array::from_fn(|axis| code.grid[axis].unwrap_or(1))
}

/// IREE numbers its workgroups along x, unless its code says otherwise.
pub(crate) fn for_tiles(code: &Code, tiles: u64) -> std::result::Result<[u32; 3], Unmodelled> {
    let grid = match code.grid[..] {
        [most, None, None] => [tiles.min(most.unwrap_or(u32::MAX).into()) as u32, 1, 1],
        _ => stated(code),
    };
    let why = || Unmodelled("a grid that is not one workgroup for each tile".into());
    (count(grid) == tiles).then_some(grid).ok_or_else(why)
}

/// IREE's own formula, folded for this workload. `None` if it does not fold to numbers.
pub(crate) fn by_formula(
    session: &Session<'_>,
    code: &Code,
    workload: &[i64],
) -> Result<Option<[u32; 3]>> {
    let function = code.counted.as_ref().and_then(|ir| counting_function(ir, workload));
    let Some(function) = function else { return Ok(None) };
    let key = session.cache.key("grid", &[fingerprint(&function).as_bytes()]);
    let folded = session.cache.get_or_try(&key, || {
        let output = session.tools.run("iree-opt", FOLDING_FLAGS, function.into())?;
        Result::Ok(returned_numbers(&String::from_utf8_lossy(&output.stdout)).ok_or(()))
    })?;
    Ok(folded.ok())
}

fn counting_function(executable: &str, workload: &[i64]) -> Option<String> {
    let executable = ir::read(executable, None).ok()?;
    let export = executable.walk().into_iter().find(|op| op.name == "hal.executable.export")?;
    let count = export.blocks().next()?;
    let ((device, device_type), sizes) = count.arguments.split_first()?;
    let (last, ops) = count.ops.split_last()?;
    let mut body = String::new();
    for (position, (size, _)) in sizes.iter().enumerate() {
        let value = workload.get(position).unwrap_or(&1);
        body += &format!("{} = arith.constant {value} : index\n", size.name);
    }
    body.extend(ops.iter().flat_map(|op| [op.source, "\n"]));
    Some(format!(
        "func.func @count({}: {device_type}) -> (index, index, index) {{\n{body}return {} : index, index, index\n}}",
        device.name,
        join(&last.operands)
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
