//! Verifies a folder of MLIR microkernels with `iree-opt` and embeds it, from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! ukembed_build::Build::new("ukernels").embed("kernels");
//! ```
//!
//! The crate then reads the table through the `ukembed` runtime:
//!
//! ```ignore
//! mod kernels {
//!     ukembed::include_table!("kernels");
//! }
//! ```

#![warn(missing_docs)]

mod builder;
#[allow(missing_docs, reason = "only `__private` exports the rest")]
mod embed;

pub use builder::Build;
pub use embed::Encoding;
pub use ukembed_catalog::Level;
pub use ukembed_tables::Error;

/// What the `ukembed` binary needs. Not for programs to name.
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private {
    use std::path::PathBuf;
    pub use ukembed_tables::__private::{Emit, c_embed_data};

    pub struct Request {
        pub dir: PathBuf,
        pub files: Option<Vec<PathBuf>>,
        pub targets: Option<String>,
        pub sdks: Vec<String>,
        pub name: String,
        pub out: PathBuf,
        pub emit: Vec<Emit>,
        pub flatten: bool,
        pub encoding: crate::Encoding,
        pub compress: bool,
        pub is_out_dir: bool,
        pub depfile: Option<PathBuf>,
        pub options: ukembed_verify::Options,
    }

    pub fn embed(all: &Request) -> ukembed_catalog::Result<ukembed_verify::Report> {
        let request = ukembed_tables::__private::Request {
            dir: all.dir.clone(),
            files: all.files.clone(),
            targets: all
                .targets
                .clone()
                .map(|text| ukembed_catalog::GivenList { text, origin: "--targets".into() }),
            sdks: all.sdks.clone(),
            name: all.name.clone(),
            out: all.out.clone(),
            emit: all.emit.clone(),
            flatten: all.flatten,
            compress: all.compress,
            is_build_script: all.is_out_dir,
            depfile: all.depfile.clone().map(|path| (path, std::time::SystemTime::now())),
        };
        crate::embed::embed(&request, all.encoding, &all.options)
    }
}
