use ukembed_consumer::full;

fn main() {
    full::GFX950_PATTERNS_MLIR.bytes();
    full::GFX950_PATERNS_MLIR.bytes();
}
