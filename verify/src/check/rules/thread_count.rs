//! A workgroup that the target cannot launch, or that leaves a matrix instruction short of lanes.

use super::*;

pub(super) const ID: &str = "thread-count";

pub(super) fn check(program: &Program<'_>) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for launch in program.launches() {
        let Some((config, threads)) =
            launch.config().and_then(|config| Some((config, config.threads()?)))
        else {
            continue;
        };
        let (sizes, is_pattern) = (&config.workgroup_size, matches!(launch, Launch::Pattern(_)));
        if is_pattern {
            faults.extend(launch.fit(program, (Error, ID, config.at), |_, facts| {
                let fits = sizes
                    .iter()
                    .zip(&facts.max_workgroup_sizes)
                    .all(|(size, most)| (1..=*most).contains(size));
                (threads > facts.max_threads || !fits).then(|| {
                    format!(
                        "a workgroup has 1 to {} threads, and {sizes:?} is {threads}",
                        facts.max_threads
                    )
                })
            }));
        }
        let partial = |lanes: &i64| threads > 0 && threads % lanes != 0;
        if let Some((intrinsic, lanes)) =
            launch.intrinsics(program).iter().find_map(|i| Some((i, i.lanes().filter(partial)?)))
        {
            let message = format!(
                "{} needs whole subgroups of {lanes}, and the workgroup has {threads} threads",
                intrinsic.name
            );
            faults.push(launch.finding(Error, ID, intrinsic.at, message));
        }
    }
    faults.into_iter().map(|fault| fault.help("correct `workgroup_size`")).collect()
}
