//! The bytes that stand for each file in a table.

use std::sync::OnceLock;
use ukembed_catalog::{FileId, Selection};
use ukembed_diagnostics::sha256;
use ukembed_host::jobs;

pub(crate) struct Payload<'a> {
    /// What a lookup returns.
    pub bytes: &'a [u8],
    pub sha256: [u8; 32],
    deflated: OnceLock<Vec<u8>>,
}

impl Payload<'_> {
    /// `bytes` as a raw DEFLATE stream, if that is what the table holds.
    pub(crate) fn deflated(&self) -> Option<&[u8]> {
        self.deflated.get().map(Vec::as_slice)
    }

    pub(crate) fn stored(&self) -> &[u8] {
        self.deflated().unwrap_or(self.bytes)
    }
}

/// One for each selected file.
pub(crate) fn payloads<'a>(
    selection: &Selection<'a>,
    bytecode_of: &dyn Fn(&FileId) -> Option<&'a [u8]>,
    compress: bool,
) -> Vec<Payload<'a>> {
    let mut all = Vec::new();
    for (id, file) in selection.files.iter().zip(selection.files()) {
        let (bytes, sha256) = match bytecode_of(id) {
            Some(bytecode) => (bytecode, sha256(bytecode)),
            None => (&file.source.bytes[..], *file.source.sha256()),
        };
        all.push(Payload { bytes, sha256, deflated: OnceLock::new() });
    }
    if compress {
        jobs::for_each(all.len(), &|position| {
            let Payload { bytes, deflated, .. } = &all[position];
            deflated.get_or_init(|| miniz_oxide::deflate::compress_to_vec(bytes, 9));
        });
    }
    all
}
