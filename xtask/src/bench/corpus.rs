//! Catalogs of any size, made from IREE's builtin files.

use crate::shell::Result;
use std::fs;
use std::path::{Path, PathBuf};

/// The MLIR files in a folder, sorted.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    paths.sort();
    Ok(paths)
}

/// Writes `count` files into `out`, and returns their size. After the originals come copies with
/// their own file names, function names and benefits, so that all differ and all pass `check`.
pub fn write(builtins: &Path, out: &Path, count: usize) -> Result<usize> {
    // Kernels sort before patterns, so a last, partial copy has no dangling reference.
    let paths = files(builtins)?;
    let _ = fs::remove_dir_all(out);
    fs::create_dir_all(out)?;
    let mut bytes = 0;
    for (i, path) in paths.iter().cycle().take(count).enumerate() {
        let mut name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut text = fs::read_to_string(path)?;
        if let copy @ 1.. = i / paths.len() {
            name = format!("v{copy}_{name}");
            text = text
                .replace("\"iree_uk_", &format!("\"v{copy}_iree_uk_"))
                .replace("pingpong", &format!("pingpong{copy}"));
            text =
                text.replace("benefit(", &format!("benefit({copy}")) + &format!("// Copy {copy}\n");
        }
        bytes += text.len();
        fs::write(out.join(name), text)?;
    }
    Ok(bytes)
}
