//! Doing the slow work for a part of a catalog ahead, so that a build system can spread and keep it.

use crate::cases::Runner;
use crate::linked::Linked;
use crate::options::Options;
use crate::record::Record;
use crate::session::Session;
use crate::stages;
use ukembed_catalog::{Level, Selection};
use ukembed_diagnostics::Result;

/// The results of compiling and running a selection's cases, for [`Options::prepared`].
///
/// They hold no verdict. Each is keyed by what it was made from, as in the cache, so the call that takes
/// them does whatever they lack, and says all that there is to say.
pub fn prepare(
    selection: &Selection<'_>,
    options: &Options,
    runner: &dyn Runner,
) -> Result<Vec<u8>> {
    let options = Options { prepared: Some(Vec::new()), progress: None, ..options.clone() };
    let mut record = Record::new(selection, &options)?;
    if record.policy.level < Level::Lower {
        return Ok(Vec::new());
    }
    let session = Session::open(&options, record.policy.level)?;
    let modules = stages::parse_files(&session, selection, &mut record)?.modules;
    let linked = Linked::new(selection, &modules);
    stages::on_patterns(&session, Some(runner), &linked, &mut record, &mut |_| {})?;
    Ok(session.cache.to_bytes())
}
