fn main() {
    ukembed_tables::Locked::new("ukernels").embed("kernels");
}
