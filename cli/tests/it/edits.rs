//! The catalog in `tests/small`, and changes to it.

use crate::support::*;

pub const PATTERN: &str = "k/gfx942/ukernel_patterns.mlir";
pub const KERNEL: &str = "k/matmul_f16.mlir";
pub const MANIFEST: &str = "k/ukembed.toml";

#[derive(Clone, Copy)]
pub enum Edit {
    /// Replaces every occurrence in a file.
    Sub(&'static str, &'static str, &'static str),
    Copy(&'static str, &'static str),
    Move(&'static str, &'static str),
    Append(&'static str, &'static str),
}
pub use Edit::*;

/// The kernel starts from zero, and only writes into its accumulator.
pub const START_FROM_ZERO: [Edit; 1] = [Sub(KERNEL, "linalg.yield %both", "linalg.yield %new")];
/// The kernel subtracts its accumulator. Only `run` can tell.
pub const SUBTRACT: Edit = Sub(KERNEL, "arith.addf %new", "arith.subf %new");
/// IREE cannot compile this for one tile.
pub const SMALLEST_FAILS: Edit = Sub(
    PATTERN,
    "[16, 16, 0]",
    "[16, 16, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>",
);
pub const REQUIRE_ZERO: Edit = Sub(
    PATTERN,
    "  %c = pdl.operand\n  %c_type = pdl.type\n",
    r#"  %c_type = pdl.type
  %scalar_type = pdl.type : f32
  %start = pdl.attribute = 0.0 : f32
  %constant = pdl.operation "arith.constant" {"value" = %start} -> (%scalar_type : !pdl.type)
  %scalar = pdl.result 0 of %constant
  %room = pdl.operand
  %fill = pdl.operation "linalg.fill" (%scalar, %room : !pdl.value, !pdl.value) -> (%c_type : !pdl.type)
  %c = pdl.result 0 of %fill
"#,
);

impl Project {
    pub fn small(edits: &[Edit]) -> Self {
        let p = Self::copy_of("cli/tests/small");
        p.edit(edits);
        p
    }

    /// What `ukembed init` writes. Its files have the same names as those in `tests/small`.
    pub fn starter(edits: &[Edit]) -> Self {
        let p = Self::empty();
        p.run("init k").passes();
        p.edit(edits);
        p
    }

    /// Makes its pattern bound one size, or a product of sizes. `{}` is no bound.
    pub fn require_bound(&self, value: &str, dims: &str, min: &str, max: &str) {
        let text = self.read(PATTERN);
        let (id, count) = (text.len(), dims.split(',').count());
        let name = if count > 1 { "dimsMultipliedIsBound" } else { "dimIsBound" };
        let types = ", !pdl.attribute".repeat(count + 2);
        let condition = format!(
            "  %min{id} = pdl.attribute = {min}
  %max{id} = pdl.attribute = {max}
  pdl.apply_native_constraint \"{name}\"({value}, {dims}, %min{id}, %max{id} : !pdl.value{types})
  pdl.rewrite"
        );
        self.write(PATTERN, text.replace("  pdl.rewrite", &condition));
    }

    pub fn edit(&self, edits: &[Edit]) {
        for edit in edits {
            match *edit {
                Sub(file, old, new) => {
                    assert!(self.read(file).contains(old), "{file} lacks {old:?}");
                    self.write(file, self.read(file).replace(old, new));
                }
                Copy(from, to) => self.write(to, self.read(from)),
                Move(from, to) => {
                    self.write(to, self.read(from));
                    std::fs::remove_file(self.path(from)).unwrap();
                }
                Append(file, text) => self.write(file, self.read(file) + text),
            }
        }
    }
}
