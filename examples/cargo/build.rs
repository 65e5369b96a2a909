fn main() {
    ukembed_build::Build::new("ukernels").embed("kernels");
}
