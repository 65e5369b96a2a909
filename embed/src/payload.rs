//! The bytes that stand for each file in a table.

use std::borrow::Cow;
use ukembed_catalog::{Error, Result, Selection, sha256};
use ukembed_host::jobs;
use ukembed_verify::{Options, bytecode};

/// The form in which files are embedded.
///
/// ```no_run
/// use ukembed_build::{Build, Encoding};
///
/// Build::new("ukernels").encoding(Encoding::Bytecode).compress(true).embed("kernels");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// The files as they are.
    #[default]
    Text,
    /// MLIR bytecode without locations. Writing it needs IREE, even with a lock, and an older IREE
    /// may not read it.
    Bytecode,
}

impl Encoding {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Bytecode => "bytecode",
        }
    }
}

pub(crate) struct Payload<'a> {
    /// What a lookup returns.
    pub bytes: Cow<'a, [u8]>,
    pub sha256: [u8; 32],
    /// `bytes` as a raw DEFLATE stream, if that is what the table holds.
    pub deflated: Option<Vec<u8>>,
}

impl Payload<'_> {
    pub(crate) fn stored(&self) -> &[u8] {
        self.deflated.as_deref().unwrap_or(&self.bytes)
    }
}

/// One for each selected file.
pub(crate) fn payloads<'a>(
    selection: &Selection<'a>,
    encoding: Encoding,
    compress: bool,
    options: &Options,
) -> Result<Vec<Payload<'a>>> {
    let plain = |(bytes, sha256)| Payload { bytes, sha256, deflated: None };
    let mut all: Vec<_> = match encoding {
        Encoding::Text => selection
            .files()
            .map(|file| plain((Cow::from(&file.source.bytes), *file.source.sha256())))
            .collect(),
        Encoding::Bytecode => bytecode(selection, options)?
            .into_iter()
            .map(|bytes| (sha256(&bytes), bytes))
            .map(|(sum, bytes)| plain((bytes.into(), sum)))
            .collect(),
    };
    if compress {
        let deflated = jobs::map(&all, |payload| {
            Ok::<_, Error>(miniz_oxide::deflate::compress_to_vec(&payload.bytes, 9))
        })?;
        all.iter_mut()
            .zip(deflated)
            .for_each(|(payload, deflated)| payload.deflated = Some(deflated));
    }
    Ok(all)
}
