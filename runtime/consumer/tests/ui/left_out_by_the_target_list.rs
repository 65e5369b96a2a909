use ukembed_consumer::rdna;

fn main() {
    rdna::GFX1100_PATTERNS_MLIR.bytes();
    rdna::GFX942_MHA_MLIR.bytes();
}
