//! Edits that leave the kernel of `ukembed init` valid MLIR, and that only running it can fault.

pub const STARTER_KERNEL: &str = "matmul_f16.mlir";

/// Each wrong form of `kernel`, with the mark of the rule that finds it.
pub fn wrong_forms(kernel: &str) -> [(String, &'static str); 2] {
    let subtracts = kernel.replace("arith.addf %new", "arith.subf %new");
    let races = kernel.split_inclusive('\n').filter(|line| !line.contains("gpu.barrier")).collect();
    assert!(subtracts != kernel && races != kernel, "{kernel}");
    [(subtracts, "[wrong-result]"), (races, "[race]")]
}
