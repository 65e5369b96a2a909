//! Bytecode, compression and large tables, from Rust and from C.

use crate::c::{COMPILERS, DUMP, STRICT, build_and_run, row};
use crate::consumer::READ_BACK;
use crate::support::*;

const KERNEL: &str = "kernels/matmul_f16_wmma_rdna3.mlir";

/// Requires `file` to be bytecode for the same IR as the kernel's source.
fn assert_is_the_kernel(p: &Project, file: &str) {
    let print = |file: &str| p.command(iree_dir().join("iree-opt")).arg(file).run().passes().stdout;
    assert!(std::fs::read(p.path(file)).unwrap().starts_with(b"ML\xefR"));
    assert_eq!(print(file), print(&format!("k/{KERNEL}")));
}

#[test]
fn rust_reads_compressed_bytecode_for_a_generic_from_many_threads() {
    let main = r#"
        let get = || kernels::TABLE.device("gfx1151").unwrap().get("matmul_f16_wmma_rdna3.mlir").unwrap().bytes_with_nul();
        let all = [(); 8].map(|()| std::thread::spawn(get)).map(|thread| thread.join().unwrap());
        assert!(all.iter().all(|bytes| std::ptr::eq(*bytes, get()) && bytes.as_ptr().addr() % 64 == 0));
        std::fs::write("got", get().strip_suffix(&[0]).unwrap()).unwrap();
        kernels::KERNELS_MATMUL_F16_WMMA_RDNA3_MLIR.sha256().iter().for_each(|byte| print!("{byte:02x}"));
        println!("  got\n{} {}", kernels::TABLE.encoding(), &kernels::TABLE.iree_release()[..2]);"#;
    let p = Project::copy_of("ukernels");
    p.make_crate(
        "packed",
        ".level(ukembed_build::Level::Check).targets(\"gfx11-generic\").encoding(ukembed_build::Encoding::Bytecode).compress(true)",
        main,
    );
    let printed = p.cargo("run").run().passes().stdout;
    assert_is_the_kernel(&p, "got");
    assert_eq!(printed, p.command("sha256sum").arg("got").run().stdout + "bytecode 3.\n");
    p.cargo("build").without_iree().run().exits(101).says("iree-opt was not found");
}

#[test]
fn c_reads_compressed_bytecode_for_a_generic_from_many_threads() {
    let p = Project::copy_of("ukernels");
    p.run("embed k --level check --out out --name t --emit c --targets gfx11-generic --encoding bytecode --compress").passes();
    p.write(
        "main.c",
        r#"#include <pthread.h>
        #include <stdio.h>
        #include "t.h"
        static void* save(void* name) {
          t_device_t device;
          const iree_file_toc_t* file;
          if (t_device("gfx1151", "", &device) || t_device_get(&device, "matmul_f16_wmma_rdna3.mlir", &file)) return 0;
          FILE* out = fopen(name, "wb");
          fwrite(file->data, 1, file->size, out);
          fclose(out);
          return 0;
        }
        int main(void) {
          pthread_t threads[4];
          char* names[] = {"got0", "got1", "got2", "got3"};
          for (int i = 0; i < 4; ++i) pthread_create(&threads[i], 0, save, names[i]);
          for (int i = 0; i < 4; ++i) pthread_join(threads[i], 0);
        }"#,
    );
    build_and_run(&p, "gcc -pthread -Iout main.c out/t.c");
    (0..4).for_each(|i| assert_is_the_kernel(&p, &format!("got{i}")));
}

/// Comments that DEFLATE stores in every way that it has: raw, fixed and dynamic blocks, runs and far matches.
fn varied_files() -> Vec<(String, Vec<u8>)> {
    let mut rng = fastrand::Rng::with_seed(8);
    let file = |i: usize| {
        let (length, alphabet) = ([0, 9, 300, 70_000][i % 4], [1, 4, 60, 242][i / 4]);
        let mut bytes = b"//".to_vec();
        while bytes.len() < length {
            let (start, count) = (rng.usize(..bytes.len()), rng.usize(1..300));
            match alphabet != 242 && rng.bool() {
                true => bytes.extend_from_within(start..bytes.len().min(start + count)),
                false => bytes.extend((0..count.min(length)).map(|_| 14 + rng.u8(..alphabet))),
            }
        }
        (format!("{i:02}.mlir"), if i == 0 { Vec::new() } else { bytes })
    };
    (0..16).map(file).collect()
}

#[test]
fn compressed_text_comes_back_whole() {
    let (p, files) = (Project::empty(), varied_files());
    files.iter().for_each(|(path, bytes)| p.write(&format!("k/{path}"), bytes));
    p.run("embed k --out out --name t --emit c --compress").passes();
    p.write("main.c", format!("#include \"t.h\"\n{DUMP}"));
    let expected: String = files.iter().map(|(path, bytes)| row(path, bytes)).collect();
    for compiler in
        COMPILERS.into_iter().chain(["gcc -fsanitize=address,undefined -fno-sanitize-recover=all"])
    {
        assert!(
            build_and_run(&p, &format!("{compiler} {STRICT} main.c out/t.c")) == expected,
            "{compiler}"
        );
    }
    p.make_crate("packed-text", ".compress(true)", READ_BACK);
    assert_eq!(p.cargo("run").run().passes().stdout.lines().count(), files.len());
}

#[test]
fn a_large_table_goes_through_the_assembler_and_follows_edits() {
    let p = Project::new(&[("k/a.mlir", "// a\n".repeat(300_000)), ("k/b.mlir", String::new())]);
    let main = format!(
        "{READ_BACK} assert_eq!(again::B_MLIR.bytes_with_nul(), [0]); assert_eq!(again::B_MLIR.bytes().as_ptr().addr() % 64, 0);"
    );
    p.make_crate("large", ".level(ukembed_build::Level::Lit)", &main);
    p.write(
        "src/main.rs",
        format!(
            "#![forbid(unsafe_code)]\n{}\nmod again {{ ukembed::include_table!(\"kernels\"); }}",
            p.read("src/main.rs")
        ),
    );
    p.cargo("run").run().prints("a.mlir b.mlir");
    p.write("k/a.mlir", "// b\n".repeat(300_000));
    p.cargo("run").run().prints("a.mlir b.mlir");
}
