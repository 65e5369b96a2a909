//! What a kernel is given.

/// A buffer in global memory. Only the parts that a workgroup touches are ever asked for.
pub trait Buffer<B = u8> {
    /// In bytes.
    fn size(&self) -> u64;

    /// What it holds from `offset` on, before the kernel runs. `bytes` does not reach past the
    /// buffer's end. Where they are numbers, `offset` is a multiple of 64.
    fn fill(&self, offset: u64, bytes: &mut [B]);

    /// If so, reads of it are not recorded, which is quicker. A write to it is still among what a
    /// workgroup wrote, but no read sees it or races with it, so the caller must take it for a fault.
    fn is_only_read(&self) -> bool {
        false
    }
}

impl Buffer for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self[offset as usize..][..bytes.len()]);
    }
}

pub struct Invocation<'a, B = u8> {
    /// The count of workgroups along x, y and z. The kernel's metadata gives the size of one.
    pub grid: [u32; 3],
    /// The ids of the workgroups to run.
    pub workgroups: &'a [[u32; 3]],
    /// The kernel's pointer arguments, in order.
    pub buffers: &'a [&'a dyn Buffer<B>],
    /// Its other arguments, in order.
    pub constants: &'a [u32],
    pub limits: Limits,
    /// Asked every few milliseconds.
    pub should_stop: &'a dyn Fn() -> bool,
}

/// The most that the waves of one workgroup may do together.
#[derive(Clone, Copy)]
pub struct Limits {
    pub steps: u64,
    /// In matrix instructions.
    pub multiplications: u64,
}

impl Limits {
    pub const NONE: Self = Self { steps: u64::MAX, multiplications: u64::MAX };
}
