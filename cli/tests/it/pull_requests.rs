//! The hook and the workflow of `docs/review.md`, in a real repository.

use crate::consumer::shared_target_folder;
use crate::edits::*;
use crate::support::*;

const COMMIT: &str =
    "git add -A && git -c user.name=test -c user.email=test@localhost commit -qm change";

/// A repository in `repo`, with the small catalog as `kernels`.
fn repository_with_a_catalog() -> Project {
    let p = Project::small(&[]);
    p.shell(&format!(
        "git init -q repo; mv k repo/kernels; ln -s repo/kernels k; cd repo; {COMMIT}"
    ))
    .run()
    .passes();
    p
}

fn yaml_block(holding: &str) -> String {
    manual("review.md")
        .split("```")
        .find(|block| block.contains(holding))
        .unwrap()
        .replacen("yaml\n", "", 1)
}

#[test]
fn the_real_pre_commit_runs_the_hook_on_what_is_staged() {
    let p = repository_with_a_catalog();
    let copy = "mkdir hooks; git -C \"$0\" ls-files -zco --exclude-standard | tar -C \"$0\" --null -T - -cf - | tar -C hooks -xf -";
    p.shell(copy).arg(repository()).run().passes();
    let commit = p
        .shell(&format!("cd hooks; git init -q; {COMMIT}; git rev-parse HEAD"))
        .run()
        .passes()
        .stdout;
    let config =
        yaml_block("repos:").replace("<this repository>", p.path("hooks").to_str().unwrap());
    p.write(
        "repo/.pre-commit-config.yaml",
        config.replace("<a commit of it>", &format!("'{}'", commit.trim())),
    );
    // Neither is what the commits below are about.
    p.write("repo/kernels/broken.mlir", INVALID);
    p.shell(&format!("cd repo; {COMMIT}")).run().passes();
    p.write("repo/model.mlir", INVALID);

    let pre_commit = || {
        let mut python = p.python();
        python.args(["-m", "pre_commit", "run"]).without_iree().current_dir(p.path("repo"));
        // It builds the wheel. With no optimisation, that takes a quarter of the time.
        let plain = ["emulate", "run"]
            .map(|it| format!("--config profile.dev.package.ukembed-{it}.opt-level=0"));
        python.env(
            "MATURIN_PEP517_ARGS",
            format!("--profile dev --config profile.dev.debug=false {}", plain.join(" ")),
        );
        p.shell("cd repo; git add -A").run().passes();
        python
            .env("CARGO_TARGET_DIR", shared_target_folder())
            .env("PRE_COMMIT_HOME", p.path("home"))
            .run()
    };
    p.edit(&[Append(KERNEL, "// More words.\n")]);
    pre_commit().passes().says("Passed");
    p.edit(&START_FROM_ZERO);
    let error = "\nkernels/gfx942/ukernel_patterns.mlir:30:15: error[ignored-accumulator]: ";
    pre_commit().exits(1).says(error).never_says("broken.mlir");
}

#[test]
fn the_workflow_annotates_a_pull_request_and_compares_it_with_its_base() {
    let workflow = yaml_block("\njobs:");
    let scripts =
        workflow.split("run: |\n").map(|rest| rest.split("      - name:").next().unwrap());
    let [_, _install, verify, compare] = Vec::from_iter(scripts)[..] else { panic!("{workflow}") };
    let p = repository_with_a_catalog();
    let step = |script: &str, temporary: &str| {
        let mut shell = p.shell(&format!("cd repo\n{script}"));
        shell.env("CATALOG", "kernels").env("RUNNER_TEMP", p.path(temporary));
        shell.env("GITHUB_STEP_SUMMARY", p.path(temporary).join("summary.md")).run()
    };
    p.edit(&[Sub(PATTERN, "%tile = pdl.attribute = 16", "%tile = pdl.attribute = 32")]);
    step(COMMIT, "first").passes();
    step(verify, "first").prints("");
    step(compare, "first").passes();
    assert!(p.read("first/summary.md").contains("M: a multiple of 16 -> a multiple of 32"));

    p.edit(&START_FROM_ZERO);
    step(COMMIT, "second").passes();
    step(verify, "second")
        .exits(1)
        .says("::error file=kernels/gfx942/ukernel_patterns.mlir,line=30,");
    step(compare, "second").exits(1);
    assert!(p.read("second/summary.md").contains("#### New errors"));
}
