//! The emulator against IREE's ordinary code, which has no ukernel in it. IREE and LLVM know the
//! instructions and their layouts, and share nothing with the emulator's account of them.

mod corpus;
mod cpu;
mod gpu;
mod layouts;
mod ops;
mod tensor;

use corpus::{Case, FAMILIES, Family, Group};
use gpu::{Compiled, Emulated};
use ops::Op;
use std::collections::BTreeSet;
use std::convert::Infallible;
use ukembed_emulate::matrix_mnemonics;
use ukembed_host::jobs;

#[test]
fn every_family_gives_the_results_of_the_cpu() {
    let groups: Vec<_> = FAMILIES.iter().flat_map(Family::groups).collect();
    let expected = results_on_the_cpu(&groups);
    let (mut failures, mut exercised) = (Vec::new(), BTreeSet::new());
    for (group, compiled) in groups.iter().zip(in_parallel(&groups, compile)) {
        for case in &group.cases {
            let (_, result) = expected.iter().find(|(op, _)| **op == case.function.op).unwrap();
            match check(&compiled, case, result) {
                Ok(emulated) => {
                    let mnemonic = matrix_instruction(&emulated, group.processor);
                    exercised.extend(mnemonic.map(|mnemonic| (group.processor, mnemonic)));
                }
                Err(why) => {
                    failures.push(format!("{} on {}: {why}", case.function.name, group.processor));
                }
            }
        }
    }
    for Family { processor, .. } in FAMILIES {
        for mnemonic in matrix_mnemonics(processor) {
            if !exercised.contains(&(processor, mnemonic)) {
                failures.push(format!("nothing shows that {mnemonic} is right on {processor}"));
            }
        }
    }
    let kernels: usize = groups.iter().map(|group| group.cases.len()).sum();
    println!("{kernels} kernels; {} pairs of matrix instruction and family", exercised.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn in_parallel<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let Ok(results) = jobs::map(items, |item| Ok::<_, Infallible>(work(item)));
    results
}

fn compile(group: &Group) -> Compiled {
    let functions: Vec<_> = group.cases.iter().map(|case| &case.function).collect();
    Compiled::new(group.processor, &group.target, &functions)
}

/// Each op once, with the bytes of its result.
fn results_on_the_cpu(groups: &[Group]) -> Vec<(&Op, Vec<u8>)> {
    let mut ops = Vec::new();
    for case in groups.iter().flat_map(|group| &group.cases) {
        if !ops.contains(&&case.function.op) {
            ops.push(&case.function.op);
        }
    }
    let shares: Vec<_> = ops.chunks(ops.len().div_ceil(jobs::width())).collect();
    let results = in_parallel(&shares, |ops| cpu::results(ops)).concat();
    ops.into_iter().zip(results).collect()
}

fn check(compiled: &Compiled, case: &Case, expected: &[u8]) -> Result<Emulated, String> {
    let emulated = compiled.emulate(&case.function)?;
    compare(&case.function.op, &emulated.result, expected)?;
    match case.needs {
        Some(part) if !emulated.has(part) => Err(format!("no instruction has `{part}`")),
        _ => Ok(emulated),
    }
}

/// With no tolerance, the bits must be the same.
fn compare(op: &Op, actual: &[u8], expected: &[u8]) -> Result<(), String> {
    if actual == expected {
        return Ok(());
    }
    let [actual, expected] = [actual, expected].map(|bytes| op.result().decode(bytes));
    assert_eq!(actual.len(), expected.len());
    let is_close = |index: &usize| {
        let (actual, expected) = (actual[*index], expected[*index]);
        actual.to_bits() == expected.to_bits()
            || (actual - expected).abs() < op.tolerance * expected.abs()
    };
    let wrong: Vec<_> = (0..expected.len()).filter(|index| !is_close(index)).collect();
    match wrong.first() {
        None => Ok(()),
        Some(&first) => Err(format!(
            "{} of {} elements are wrong; element {first} is {} and not {}",
            wrong.len(),
            expected.len(),
            actual[first],
            expected[first]
        )),
    }
}

/// The mnemonic that made a kernel's products, if it has just one that could have.
fn matrix_instruction(emulated: &Emulated, processor: &str) -> Option<&'static str> {
    let mut mnemonics = matrix_mnemonics(processor);
    mnemonics.retain(|mnemonic| emulated.has(&format!("{mnemonic} ")));
    match mnemonics[..] {
        [only] if emulated.multiplications > 0 => Some(only),
        _ => None,
    }
}
