//! `-v`.

use crate::support::*;

#[test]
fn each_tool_and_run_line_is_shown_with_its_time() {
    let p =
        Project::new(&[("k/a.mlir", VALID), ("k/test/t.mlir", "// RUN: test -f %s\n// RUN: true")]);
    p.count_runs();
    let run = p.run("-v verify k --level check --format json").passes();
    assert_eq!(run.json()["passed"], true);
    let mut commands = Vec::new();
    for line in run.stderr.lines().filter_map(|line| line.strip_prefix('[')) {
        let (seconds, command) = line.split_once("s] ").unwrap();
        assert!(seconds.parse::<f64>().is_ok(), "{line}");
        commands.push(command);
    }
    assert_eq!(commands.iter().filter(|it| it.contains("/iree/iree-")).count(), p.runs());
    run.says("s] RUN: test -f /").says("t.mlir && true\n");
    p.run("verify k --level check --no-cache -v").says("iree-opt ");
    p.run("verify k --level check --no-cache").never_says("s] ");
}
