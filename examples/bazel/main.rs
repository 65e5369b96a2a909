//! Prints the digest and path of each embedded file.

fn main() {
    for file in &kernels::TABLE {
        let digest: String = file.sha256().iter().map(|byte| format!("{byte:02x}")).collect();
        println!("{digest}  {}", file.path());
    }
}
