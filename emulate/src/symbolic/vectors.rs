//! Using the widest vector instructions that the processor has.

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
}

/// With its instructions for multiplying 64 bits.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq")
}

/// Runs the same code compiled for those instructions. It must all be inlined.
#[inline(always)]
pub(super) fn with_wide_vectors(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512dq")]
        fn with_avx512(work: impl FnOnce()) {
            work();
        }
        #[target_feature(enable = "avx2")]
        fn with_avx2(work: impl FnOnce()) {
            work();
        }
        if has_avx512() {
            // SAFETY: the function needs only the two features that this processor has.
            return unsafe { with_avx512(work) };
        }
        if has_avx2() {
            // SAFETY: the function needs only AVX2, which this processor has.
            return unsafe { with_avx2(work) };
        }
    }
    work();
}
