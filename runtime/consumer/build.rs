//! One catalog, embedded for several target lists.

use ukembed_build::{Build, Level};

fn main() {
    for (name, targets) in
        [("full", "all"), ("rdna", "gfx1100"), ("generic", "gfx9-4-generic"), ("none", "")]
    {
        Build::new("catalog").level(Level::Lit).targets(targets).sdk("rocm", "6.10").embed(name);
    }
    Build::new("catalog")
        .level(Level::Lit)
        .targets("")
        .files(["gfx942/mha.mlir"])
        .allow("empty-component")
        .embed("empty");
}
