//! A subgroup size that the target lacks, or that a matrix instruction is not laid out for.

use super::*;

pub(super) const ID: &str = "subgroup-size";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for launch in program.launches() {
        let Some((size, at)) =
            launch.config().and_then(|config| Some((config.subgroup_size?, config.at)))
        else {
            continue;
        };
        if let Launch::Pattern(_) = launch {
            let found = launch.fit(program, (Error, ID, at), |_, facts| {
                let sizes = &facts.subgroup_sizes;
                (!sizes.contains(&size))
                    .then(|| format!("a subgroup cannot have {size} threads, only {}", join(sizes)))
            });
            faults.extend(found.into_iter().map(|fault| fault.help("correct `subgroup_size`")));
        }
        let intrinsics = launch.intrinsics(program);
        let Some((intrinsic, lanes)) =
            intrinsics.iter().find_map(|i| Some((i, i.lanes().filter(|lanes| *lanes != size)?)))
        else {
            continue;
        };
        let found = launch.fit(program, (Error, ID, intrinsic.at), |processor, facts| {
            // Otherwise this fault has been reported already, as one of the other two.
            let is_new = facts.subgroup_sizes.contains(&size)
                && program.oracle.has(processor, intrinsic) != Some(false);
            is_new.then(|| {
                format!(
                    "{} is laid out for subgroups of {lanes}, and the pattern asks for {size}",
                    intrinsic.name
                )
            })
        });
        faults.extend(
            found.into_iter().map(|fault| fault.help(format!("set `subgroup_size = {lanes}`"))),
        );
    }
    faults
}
