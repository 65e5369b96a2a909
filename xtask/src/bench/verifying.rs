//! The cost of verification.

use super::Bench;
use super::measure::{Cost, once, pair, printed, show_both, show_time};
use crate::shell::Result;
use crate::tools;
use std::fs;

const LIT_CONFIG: &str = "\
import lit.formats, os
config.name = 'bench'
config.suffixes = ['.mlir']
config.test_format = lit.formats.ShTest()
config.test_exec_root = os.path.abspath('lit-output')
";

impl Bench {
    /// With an empty cache, which it then fills.
    fn cold(&self, files: usize) -> Result<Cost> {
        let _ = fs::remove_dir_all(self.dir.join("cache"));
        self.warm(files)
    }

    fn warm(&self, files: usize) -> Result<Cost> {
        once(&mut self.ukembed("verify", &self.catalog(files)))
    }
}

pub fn against_lit(bench: &Bench) -> Result {
    let lit = tools::from_pip("lit", &["lit"])?;
    // The interpreter itself, so that no shim's start counts against lit.
    let script = "import sys; print(sys.executable, end='')";
    let python = printed(bench.command("python3").args(["-c", script]))?;
    let run_lit = |files| {
        fs::write(bench.catalog(files).join("lit.cfg.py"), LIT_CONFIG)?;
        let mut command = bench.command(&python);
        command.arg(lit.join("bin/lit")).arg(bench.catalog(files)).env("PYTHONPATH", &lit);
        once(command.arg("--path").arg(&bench.iree))
    };
    let costs = pair(15, || bench.cold(13), || run_lit(13))?;
    show_time("`verify`, cold, 13 files, against lit", costs);
    let costs = pair(15, || bench.warm(13), || run_lit(13))?;
    show_time("`verify`, nothing changed, 13 files, against lit", costs);
    let costs = pair(1, || bench.cold(2000), || run_lit(2000))?;
    show_time("`verify`, cold, 2,000 files, against lit", costs);
    Ok(())
}

pub fn scale(bench: &Bench) -> Result {
    let costs = pair(1, || bench.cold(2000), || bench.cold(200))?;
    show_both("`verify`, cold, 2,000 files against 200", costs);
    bench.warm(2000)?;
    let costs = pair(3, || bench.warm(2000), || bench.warm(200))?;
    show_both("`verify`, nothing changed, 2,000 files against 200", costs);
    Ok(())
}
