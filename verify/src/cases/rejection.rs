//! The error for a case that does not compile, with help for what a kernel's author meets first.

use super::subject::CaseSubject;
use crate::linked::PlacedFunction;
use crate::options::RAISE_TIMEOUT;
use crate::session::Session;
use ukembed_diagnostics::{Diagnostic, Result, Rule, Severity};
use ukembed_host::process::End;
use ukembed_iree::{Failure, Trouble};
use ukembed_model::ir::Loc;
use ukembed_model::{Allocation, parameter_uses};

const STAGE_LESS: &str = "stage smaller tiles, or fewer of them";
const AVOID_COPY: &str = "IREE copies a tensor that it cannot update in place: give the last parameter itself to `shared_outs`, cut each thread's slice from the loop's own argument, and put it back at the same offsets";

pub(super) fn does_not_compile(
    session: &Session<'_>,
    subject: &CaseSubject<'_>,
    failure: &Failure,
) -> Result<Diagnostic> {
    let cause = failure.reason();
    let message = format!("{} does not compile for {}: {cause}", subject.name(), subject.processor);
    let mut fault = subject.finding_at(Severity::Error, Rule::Lowering, message, failure.at);
    if let Some((kernel, trouble)) = subject.kernel.zip(failure.trouble) {
        fault = fault.help(help(trouble));
        match trouble {
            Trouble::TooMuchMemory => name_allocations(&mut fault, kernel, &failure.allocations),
            Trouble::NotBufferized | Trouble::RankIsReduced if failure.at.is_none() => {
                let last = kernel.function.parameters.len().saturating_sub(1);
                let uses =
                    parameter_uses(&session.generic(kernel.source)?, kernel.function.at, last);
                let label = |at: &Loc| (kernel.place(*at), "this reshapes the result".into());
                fault.put_first(uses.reshapes.iter().map(label).collect());
            }
            _ => {}
        }
    }
    // An error that does not point into the kernel can have one cause for many kernels.
    let is_shared = failure.cause.is_some() && failure.at.is_none() && fault.label.is_none();
    let fault =
        fault.caused_by(if is_shared { cause } else { format!("{} {cause}", subject.name()) });
    Ok(match failure.end {
        End::TimedOut(_) => fault.help(RAISE_TIMEOUT),
        End::Crashed(_) if failure.cause.is_some() => {
            fault.note(format!("iree-compile {}", failure.end))
        }
        _ => fault,
    })
}

fn help(trouble: Trouble) -> &'static str {
    match trouble {
        Trouble::TooMuchMemory => STAGE_LESS,
        Trouble::NotBufferized => {
            "a parameter is a tile of a larger buffer, so its rows lie apart: never join its dimensions, and reshape your own vectors in its place. Each branch and turn of a loop must yield the tensor that it was given, and no new one"
        }
        Trouble::NoThreadMapping => {
            "end the `scf.forall` with `{mapping = [#gpu.thread<linear_dim_0>]}`"
        }
        Trouble::WriteOutsideThreads => {
            "write the result and workgroup memory only inside an `scf.forall` that is mapped to threads"
        }
        Trouble::OnTheHeap => {
            "a GPU has no heap: give each `memref.alloc` the memory space `#gpu.address_space<workgroup>`"
        }
        Trouble::DynamicMemory => {
            "a tensor with a dynamic size cannot be copied or made anew: work on slices of a fixed size, in a loop"
        }
        Trouble::RankIsReduced => {
            "keep each dimension of the result in its slices, even one of size 1, so that IREE can fuse the next op"
        }
    }
}

/// The largest of IREE's own comes first, since the author does not know of those.
fn name_allocations(fault: &mut Diagnostic, kernel: &PlacedFunction<'_>, all: &[Allocation]) {
    let is_written =
        |it: &Allocation| kernel.function.allocations.iter().any(|own| own.at == it.at);
    let bytes = |it: &Allocation| it.bytes.unwrap_or(0);
    let written: u64 = all.iter().filter(|it| is_written(it)).map(bytes).sum();
    // A few small ones of IREE's are not the cause.
    let is_iree_to_blame = all.iter().any(|it| !is_written(it) && 4 * bytes(it) > written);
    let mut all = all.to_vec();
    all.sort_by_key(|it| (is_written(it) == is_iree_to_blame, std::cmp::Reverse(bytes(it))));
    let mut places = Vec::new();
    for allocation in &all {
        let bytes = bytes(allocation);
        let own = kernel.function.allocations.iter().find(|own| own.at == allocation.at);
        let label = match own.map(|own| own.bytes.unwrap_or(0)) {
            Some(asked) if asked < bytes => {
                format!("this takes {bytes} bytes, since IREE pads its {asked}")
            }
            Some(_) => format!("this takes {bytes} bytes"),
            None => format!("IREE adds {bytes} bytes of its own, to hold what this gives"),
        };
        match allocation.at.is_known() {
            true => places.push((kernel.place(allocation.at), label)),
            false => fault.notes.push(format!(
                "IREE adds {bytes} bytes of its own, for a copy of an operand or of the result"
            )),
        }
    }
    fault.put_first(places);
    if is_iree_to_blame {
        fault.help = Some(AVOID_COPY.into());
    }
}
