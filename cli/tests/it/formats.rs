//! The formats for editors and for pull requests.

use crate::edits::*;
use crate::support::*;

/// Its name, its message and its line each hold what a format gives a meaning to.
const ODD: &str = "k/a,b: 50% \u{e9}.mlir";
const ODD_TEXT: &str = "func.func private @\"\u{e9}%0A ##[error]{0} [a](b)\"() \
                        func.func private @\"\u{e9}%0A ##[error]{0} [a](b)\"()\n";

fn with_findings() -> Project {
    let p = Project::small(&START_FROM_ZERO);
    p.edit(&[Append(KERNEL, "util.func private @spare() { util.return }\n")]);
    p.write(ODD, ODD_TEXT);
    p
}

#[test]
fn short_is_one_line_for_each_with_a_whole_place() {
    let p = with_findings();
    p.write("k/bom.mlir", format!("\u{feff}{VALID}"));
    let run = p.run("verify k --level check --format short --targets gfx942,gfx1100").exits(1);
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    assert_snapshot("short.txt", &run.stdout);
}

#[test]
fn github_gets_commands_in_which_text_stays_text() {
    let p = with_findings();
    let run = p.run("verify ./k --level check --format github").exits(1);
    assert_snapshot("github.txt", &run.stdout.replace(iree_release(&p).as_str(), "RELEASE"));
    // GitHub annotates only the first ten, and its log shows no more than the message.
    assert!(run.stdout.contains("::k/gfx942/ukernel_patterns.mlir:30:15: `matmul_16x16` ignores"));
    let absolute = p
        .ukembed("verify --level check --format github")
        .arg(p.path("k").canonicalize().unwrap())
        .run();
    absolute.says("::error file=k/gfx942/ukernel_patterns.mlir,line=");

    // The runner also obeys commands on standard error, where tables and other errors go.
    let p = Project::small(&[Sub(PATTERN, "@select_matmul_f16", "@\"::error::a ##[error]b\"")]);
    let said = p.run("verify k --level check --format github --coverage").passes().stderr;
    assert!(said.contains("\n: :error::a ## [error]b"), "{said}");
}

fn iree_release(p: &Project) -> String {
    p.run("verify k --level check --format json").json()["iree"].as_str().unwrap().into()
}

/// Fails unless `log` fits the schema, with the formats of its URIs.
fn validate(p: &Project, log: &str) -> Run {
    let script = "import json, sys, jsonschema
schema, log = (json.load(open(path, encoding='utf-8')) for path in sys.argv[1:])
jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())";
    p.write("log.sarif", log);
    p.python()
        .args(["-c", script])
        .arg(test_tool("sarif").join("schema.json"))
        .arg("log.sarif")
        .run()
}

#[test]
fn sarif_fits_its_schema_and_has_each_rules_help() {
    let p = with_findings();
    let run = p.run("verify k --level check --format sarif --targets gfx942,gfx1100").exits(1);
    validate(&p, &run.stdout).passes();
    validate(&p, &run.stdout.replace("%20", " ")).exits(1).says("uri-reference");
    validate(&p, &Project::small(&[]).run("verify k --level check --format sarif").passes().stdout)
        .passes();

    let log = &run.json()["runs"][0];
    let results = log["results"].as_array().unwrap();
    let rules = Vec::from_iter(results.iter().map(|result| result["ruleId"].as_str().unwrap()));
    assert_eq!(rules, ["unserved-target", "parse", "ignored-accumulator", "unused-kernel"]);
    for result in results {
        let rule = &log["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert!(manual("rules.md").contains(rule["help"]["text"].as_str().unwrap()), "{rule}");
    }
    let place = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "k/a%2Cb%3A%2050%25%20%C3%A9.mlir");
    let column = place["region"]["startColumn"].as_u64().unwrap() as usize;
    assert!(String::from_iter(ODD_TEXT.chars().skip(column - 1)).starts_with("func.func"));
    let text = results[1]["message"]["text"].as_str().unwrap();
    assert!(column > 1 && text.contains("{{0}} [a\\](b)"), "{text}");
}
