//! Alone in its process, since it replaces the allocator and sets a variable.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use ukembed::Status;
use ukembed_consumer::full::TABLE;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: both methods hand their arguments on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn lookups_allocate_nothing() {
    // SAFETY: this is the process's only test, so no other thread reads the environment.
    unsafe { std::env::set_var("UKEMBED_DISABLE", "next, typo") };
    let before = ALLOCATIONS.get();
    let device = TABLE.device(black_box("gfx942:sramecc+:xnack-")).unwrap();
    assert_eq!(device.component("next"), Some(Status::DisabledByEnv));
    assert_eq!(device.get("counters.mlir").unwrap().component(), Some("legacy"));
    assert!(device.get("wide.mlir").is_err() && TABLE.device("nothing").is_err());
    assert!(device.unknown_components().eq(["typo"]));
    assert!(TABLE.get("common.mlir").is_some());
    assert_eq!(ALLOCATIONS.get(), before);

    black_box(Box::new(1));
    assert_eq!(ALLOCATIONS.get(), before + 1);
}
