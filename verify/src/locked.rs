//! Letting `ukembed.lock` stand in for the tools.

use crate::cases::Runner;
use crate::coverage::Outcome;
use crate::options::Options;
use crate::record::Record;
use crate::session::Session;
use crate::stages;
use crate::verification::Verification;
use ukembed_catalog::lock::{Claim, RENEW, Standing, note};
use ukembed_catalog::{Level, Selection};
use ukembed_diagnostics::{Error, Result};
use ukembed_host::env;
use ukembed_iree::HOW_TO_GET_IREE;

/// Like [`verify`](crate::verify), but trusts a lock that matches. It verifies all the same if the
/// caller named an IREE, or if one is at hand and could do work that the lock lacks.
pub fn verify_unless_locked(
    selection: &Selection<'_>,
    options: &Options,
    runner: Option<&dyn Runner>,
) -> Result<Verification> {
    let catalog = selection.catalog;
    let mut record = Record::new(selection, options)?;
    let level = record.policy.level;
    let is_iree_named = options.names_iree();
    let standing = Standing::of(selection, &mut record.policy)?;
    if record.has_no_files() && !matches!(standing, Standing::Covers(_)) {
        return Ok(record.into_verification(None));
    }
    let open_despite = |lock: &str| {
        let why = format!("iree-opt was not found, and no lock can stand in for it\n{lock}");
        Session::try_open(options, level)?
            .ok_or_else(|| Error::Setup(format!("{why}\n{HOW_TO_GET_IREE}")))
    };
    let session = match standing {
        Standing::Covers(claim) => {
            let is_enough =
                claim.is_whole && !is_iree_named || level == Level::Run && runner.is_none();
            let session = if is_enough { None } else { Session::try_open(options, level)? };
            let release = match &session {
                Some(session) => Some(session.release()?),
                None => release_at_hand(options),
            };
            record.add_all(claim.lock.note_other_releases(catalog, release.as_deref()));
            let Some(session) = session else { return Ok(trust(*claim, selection, record)) };
            session
        }
        Standing::Stale(why) => {
            let session = open_despite(&format!("{why}\nWith IREE, {RENEW}."))?;
            record.add(note(why).help(RENEW));
            session
        }
        Standing::Absent(why) | Standing::Weak { why, .. } => open_despite(&why)?,
    };
    stages::all(&session, runner, selection, record, &mut |_| {})
}

/// A locked build needs no IREE, so it neither fails for a broken one nor reruns for another.
fn release_at_hand(options: &Options) -> Option<String> {
    env::unrecorded(|| Session::try_open(options, Level::Lit).ok()??.release().ok())
}

/// The report that the lock records.
fn trust(claim: Claim<'_>, selection: &Selection<'_>, mut record: Record) -> Verification {
    record.policy.level = claim.level;
    record.add_all(claim.remarks);
    for source in selection.sources() {
        record.finish_file(source, claim.level, &Outcome::Passed);
    }
    for unchecked in claim.unchecked {
        let outcome = Outcome::Unchecked(unchecked.finding.message.clone());
        for source in unchecked.files {
            record.finish_file(source, unchecked.undone, &outcome);
        }
        if unchecked.was_allowed {
            record.verification.allowed.push(unchecked.finding);
        } else {
            record.add(unchecked.finding);
        }
    }
    Verification { locked: Some(claim.passed), ..record.into_verification(Some(claim.lock.iree)) }
}
