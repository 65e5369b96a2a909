//! Our model of patterns, IREE's real PDL pass, the generated spec and `match` choose alike.

use crate::generated::{self, ELEMENTS, MAPS, Matmul};
use crate::matching::{built_in, op_of};
use crate::support::*;
use crate::upstream;
use fastrand::Rng;
use serde_json::Value;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;
use ukembed_iree::spelling::VOCABULARY;
use ukembed_iree::{Parsed, Toolchain};
use ukembed_model::ir::Text;
use ukembed_model::{
    AffineMap, DispatchOp, Family, Module, OpValue, Pattern, Space, Type, evaluate,
};

const PATTERNS: &str = "ukernel_patterns_gfx942.mlir";
const NEVER_MATCHING: [&str; 4] =
    ["never-matches", "empty-bounds", "contradiction", "dimension-range"];

/// Whether the model says that `pattern` takes an op which has no attributes yet.
fn matches(pattern: &Pattern, op: &Matmul, name: &str) -> bool {
    let [a, b, c] = op.types().map(|text| OpValue::of(Type::read(Text(&text))));
    let op = DispatchOp {
        name: name.into(),
        results: vec![OpValue::of(c.kind.clone())],
        operands: vec![a, b, c],
        maps: AffineMap::read_all(Text(op.maps)).unwrap(),
        family: Some(Family::Matmul),
        sums_products: true,
        fill: op.start.map(|start| format!("{start}.000000e+00 : f32")),
        properties: Vec::new(),
        attributes: Vec::new(),
    };
    evaluate(pattern, &op, &[]).holds()
}

/// The patterns that IREE applies to `op`, in order: before it generalises named ops, and after.
fn applied(patterns: &[Pattern], op: &Matmul) -> Vec<usize> {
    let mut applied: Vec<usize> = Vec::new();
    for name in [if op.is_named { "linalg.matmul" } else { "linalg.generic" }, "linalg.generic"] {
        loop {
            let is_open =
                |i: &usize| !applied.iter().any(|earlier| patterns[*earlier].blocks(&patterns[*i]));
            let matching =
                (0..patterns.len()).filter(is_open).filter(|i| matches(&patterns[*i], op, name));
            let Some(best) = matching.min_by_key(|i| Reverse(patterns[*i].benefit())) else {
                break;
            };
            applied.push(best);
        }
    }
    applied
}

/// The op that the model offers as one that the pattern takes.
fn witness(pattern: &Pattern) -> Option<Matmul> {
    let (_, contraction) = pattern.contraction()?;
    let maps = format!("[{}]", ukembed_diagnostics::join(&contraction.maps));
    Some(Matmul {
        sizes: Space::of(pattern).witness(&[16; 3])?.try_into().ok()?,
        element: ELEMENTS.into_iter().find(|name| *name == contraction.elements[0].1.name())?,
        maps: MAPS.into_iter().find(|known| *known == maps)?,
        start: pattern.fill().and_then(|(_, fill)| fill.number).map(|number| number as u8),
        is_named: pattern.root_name().is_none_or(|op| op.name == "linalg.matmul"),
    })
}

struct Round {
    p: Project,
    patterns: Vec<Pattern>,
    ops: Vec<Matmul>,
}

impl Round {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut benefits = Vec::from_iter(1..=6);
        rng.shuffle(&mut benefits);
        let text: String = benefits
            .iter()
            .enumerate()
            .map(|(tag, benefit)| generated::pattern(&mut rng, tag, *benefit))
            .collect();
        let tools = Toolchain::find(Duration::from_secs(60)).unwrap().unwrap();
        let Parsed::Valid(generic) = tools.parse(text.as_bytes()).unwrap() else {
            panic!("{text}")
        };
        let patterns = Module::read(&generic, &text, &VOCABULARY).unwrap().patterns;

        let mut ops: Vec<_> = patterns.iter().filter_map(witness).collect();
        ops.extend((0..24).map(|_| Matmul::random(&mut rng)));
        // IREE merges equal dispatches.
        let mut seen = BTreeSet::new();
        ops.retain(|op| seen.insert(Matmul { is_named: true, ..op.clone() }));
        let p = Project::new(&[(&format!("k/{PATTERNS}"), text)]);
        p.write(
            "model.mlir",
            ops.iter().enumerate().map(|(i, op)| op.function(&format!("f{i}"))).collect::<String>(),
        );
        Self { p, patterns, ops }
    }

    /// The tag that each op has once `iree-compile` has configured it.
    fn tags(&self, iree: &Path, flag: &str) -> Vec<Option<usize>> {
        let flags = "model.mlir --iree-hal-target-device=hip --iree-rocm-target=gfx942 --mlir-disable-threading \
                     --compile-to=executable-configurations --mlir-print-local-scope";
        let text = self
            .p
            .command(iree.join("iree-compile"))
            .args(flags.split_whitespace())
            .arg(flag)
            .run()
            .passes()
            .stdout;
        let tag = |i: usize| {
            let dispatch = text
                .split("hal.executable private @")
                .find(|part| part.starts_with(&format!("f{i}_dispatch")));
            let (_, rest) = dispatch.expect("each op is a dispatch").split_once("{tag = ")?;
            rest.split(' ').next()?.parse().ok()
        };
        (0..self.ops.len()).map(tag).collect()
    }

    /// What `check` says of the patterns is what the model does with the ops.
    fn assert_findings_agree(&self, seed: u64) {
        let report = self.p.run("verify k --level check --format json").json();
        let has = |rules: &[&str], i: usize| {
            let is_it = |d: &Value| {
                rules.iter().any(|rule| d["rule"] == *rule) && d["subject"] == format!("p{i}")
            };
            report["diagnostics"].as_array().unwrap().iter().any(is_it)
        };
        for op in &self.ops {
            let applied = applied(&self.patterns, op);
            assert!(
                !applied.iter().any(|i| has(&NEVER_MATCHING, *i)),
                "seed {seed}: a false error for {op:?}"
            );
            if let [first, second] = applied[..]
                && self.patterns[first].benefit() > self.patterns[second].benefit()
            {
                assert!(has(&["overwritten"], second), "seed {seed}: {applied:?} both take {op:?}");
            }
        }
        for (i, pattern) in
            self.patterns.iter().enumerate().filter(|(i, _)| !has(&NEVER_MATCHING, *i))
        {
            let takes = |op: Matmul| !applied(std::slice::from_ref(pattern), &op).is_empty();
            assert!(
                witness(pattern).is_none_or(takes),
                "seed {seed}: @p{i} passes, and takes no op"
            );
        }
    }

    /// Returns how many ops got a pattern from the spec and had to.
    fn assert_spec_agrees(&self, seed: u64) -> usize {
        let run = self.p.run(&format!(
            "spec k --level check --device gfx942 -o spec.mlir --allow overwritten,{}",
            NEVER_MATCHING.join(",")
        ));
        if run.code != Some(0) {
            run.fails_once(1, "gets no pattern that a tuning spec can hold");
            return 0;
        }
        let is_reported = |i: &usize| {
            // One message lists all the patterns that it holds for.
            let mut messages =
                run.stderr.split("\n\n").filter(|it| it.contains(&format!("in @p{i},")));
            messages.any(|it| it.contains(" is left out") || it.contains("would apply @p"))
        };
        let mut taken = 0;
        for (op, tag) in
            self.ops.iter().zip(self.tags(&iree_dir(), "--iree-codegen-tuning-spec-path=spec.mlir"))
        {
            let applied = applied(&self.patterns, op);
            if !applied.iter().any(is_reported) {
                assert_eq!(tag, applied.last().copied(), "seed {seed}: {op:?}\n{}", run.stderr);
                taken += usize::from(tag.is_some());
            }
        }
        taken
    }

    /// What `match` says of each op.
    fn matches(&self) -> Vec<Value> {
        let allowed = NEVER_MATCHING.join(",");
        let command = format!(
            "match k model.mlir --device gfx942 --format json --allow overwritten,{allowed}"
        );
        let result = self.p.run(&command).passes().json();
        (0..self.ops.len()).map(|i| op_of(&result, &format!("f{i}")).clone()).collect()
    }

    /// `match` explains IREE's choice, and foretells that of an IREE built with the patterns.
    fn assert_match_agrees(&self, seed: u64) {
        for (op, said) in self.ops.iter().zip(self.matches()) {
            assert!(said["disagreement"].is_null(), "seed {seed}: {said:#}");
            assert_eq!(
                said["pattern"].is_null(),
                said["misses"][0]["reason"].is_string(),
                "seed {seed}: {said:#}"
            );
            let expected = applied(&self.patterns, op).last().map(|i| format!("p{i}"));
            assert_eq!(
                built_in(&said)["pattern"].as_str(),
                expected.as_deref(),
                "seed {seed}: {op:?} {said:#}"
            );
        }
    }

    /// Returns how many ops got a pattern.
    fn assert_real_pass_agrees(&self, seed: u64) -> usize {
        let mut patch = self.p.command("python3");
        patch
            .arg(upstream::tool("iree-with-builtins"))
            .arg(iree_dir())
            .arg(upstream::input("3.14.0"));
        patch.args(["k", "patched"]).run().passes();
        let tags = self.tags(&self.p.path("patched"), "--iree-rocm-enable-tensor-ukernels");
        for (op, tag) in self.ops.iter().zip(&tags) {
            assert_eq!(*tag, applied(&self.patterns, op).last().copied(), "seed {seed}: {op:?}");
        }
        tags.iter().flatten().count()
    }
}

#[test]
fn the_model_the_findings_and_the_spec_agree() {
    let mut taken = 0;
    for seed in 0..8 {
        let round = Round::new(seed);
        round.assert_findings_agree(seed);
        round.assert_match_agrees(seed);
        taken += round.assert_spec_agrees(seed);
    }
    assert!(taken > 40, "the spec took only {taken} ops");
}

/// UKEMBED_TEST_ROUNDS asks for a longer run.
#[test]
#[ignore = "needs IREE's builtin files"]
fn upstream_the_real_pass_agrees_with_them() {
    let rounds =
        ukembed_host::env::text("UKEMBED_TEST_ROUNDS").map_or(12, |rounds| rounds.parse().unwrap());
    let (mut by_pass, mut by_spec) = (0, 0);
    for seed in 100..100 + rounds {
        let round = Round::new(seed);
        by_pass += round.assert_real_pass_agrees(seed);
        round.assert_findings_agree(seed);
        // It compiles the program twice more, and the test above has it too.
        if seed.is_multiple_of(3) {
            round.assert_match_agrees(seed);
        }
        by_spec += round.assert_spec_agrees(seed);
    }
    eprintln!("the real pass took {by_pass} ops, and the spec had to take {by_spec}");
    assert!(by_pass > 10 * rounds as usize && by_spec > 5 * rounds as usize);
}
