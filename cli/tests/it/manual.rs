//! The manual's commands run, and print what it shows. Its links lead somewhere.

use crate::support::*;
use std::path::Path;

/// Each fenced block, as its language and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The commands of a `console` block, each with the output that is shown under it.
fn commands(block: &str) -> Vec<(String, String)> {
    let mut commands: Vec<(String, String)> = Vec::new();
    for line in block.split_inclusive('\n') {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (Some(command), _) => commands.push((command.into(), String::new())),
            (None, Some((command, _))) if command.ends_with("\\\n") => command.push_str(line),
            (None, last) => last.unwrap().1.push_str(line),
        }
    }
    commands
}

/// Runs a page's `console` blocks, and writes each block whose first line is a comment with a path in a folder.
/// A command must fail just where the page shows an error or lost coverage.
fn follow(page: &str, p: &Project) {
    let page = manual(page);
    let mut ran = 0;
    for (language, block) in blocks(&page) {
        let first_line = block.lines().next().unwrap();
        if language == "console" {
            for (command, shown) in commands(block) {
                let fails = shown.contains("error[") || shown.contains("Lost coverage");
                let mut shell = p.shell(&format!("exec 2>&1\n{command}"));
                // With an IREE that is named, no lock is trusted.
                let run = shell.env_remove("UKEMBED_IREE_DIR").run().exits(fails.into());
                snapbox::assert_data_eq!(run.stdout, shown);
                ran += 1;
            }
        } else if let Some(path) = first_line.strip_prefix("// ").or(first_line.strip_prefix("# "))
            && path.contains('/')
        {
            p.write(path, block);
        }
    }
    assert!(ran > 0);
}

#[test]
fn the_guide_works_from_start_to_end() {
    let p = Project::empty();
    follow("guide.md", &p);
    assert!(p.read("out/kernels.h").contains("kernels_device_get"));
    assert!(p.read("spec.mlir").contains("tensor<64x64xf32>"));
}

#[test]
fn the_readme_shows_a_real_finding() {
    follow("../README.md", &Project::empty());
}

#[test]
fn the_cost_is_real() {
    follow("cost.md", &Project::copy_of("cli/tests/tiled"));
}

#[test]
fn the_diff_is_real() {
    follow("review.md", &Project::empty());
}

#[test]
fn the_match_is_real() {
    let p = Project::empty();
    for folder in ["ukernels", "examples"] {
        std::os::unix::fs::symlink(repository().join(folder), p.path(folder)).unwrap();
    }
    follow("models.md", &p);
}

fn prose(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap().split("```").step_by(2).collect()
}

/// What GitHub makes of each heading.
fn anchors(page: &Path) -> Vec<String> {
    let is_kept = |it: &char| it.is_alphanumeric() || "-_ ".contains(*it);
    let anchor = |line: &str| String::from_iter(line.to_lowercase().chars().filter(is_kept));
    let prose = prose(page);
    let headings = prose.lines().filter(|line| line.starts_with('#'));
    headings.map(|line| anchor(line).trim().replace(' ', "-")).collect()
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let docs = std::fs::read_dir(repository().join("docs")).unwrap().map(|it| it.unwrap().path());
    for page in docs.chain(["README.md", "CHANGELOG.md"].map(|it| repository().join(it))) {
        for after in prose(&page).split("](").skip(1) {
            let link = after.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_there = link.starts_with("https:")
                || target.exists()
                    && (anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor));
            assert!(is_there, "{}: {link}", page.display());
        }
    }
}
