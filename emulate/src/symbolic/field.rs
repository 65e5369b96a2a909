//! Fingerprints: a residue for each of two primes, side by side in 56 bits.
//!
//! The primes are drawn from a seed, so that no code can aim at a multiple of them. A product is
//! Montgomery's, which is the plain one divided by 2^32. That is as good a multiplication as any
//! for numbers that are random anyway, and needs no division.

pub(super) const RESIDUE_BITS: u32 = 28;
const RESIDUE: u64 = (1 << RESIDUE_BITS) - 1;
/// The product of two primes above this is over 2^55.
const LEAST_PRIME: u64 = 190_000_000;
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub primes: [Prime; 2],
    seed: u64,
    /// What a product with leaves as it is.
    pub one: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Prime {
    pub value: u32,
    /// Its product with this is -1, modulo 2^32.
    pub inverse: u32,
}

/// Tells one random function from the others.
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

impl Field {
    pub(super) fn new(seed: u64) -> Self {
        let draws =
            (1..).map(|count: u64| mix(seed.wrapping_add(count.wrapping_mul(GOLDEN_RATIO))));
        let is_prime = |number: &u64| (2..=number.isqrt()).all(|it| !number.is_multiple_of(it));
        let mut found =
            draws.map(|it| it & RESIDUE).filter(|it| *it > LEAST_PRIME).filter(is_prime);
        let first = found.next().unwrap_or_default();
        let second = found.find(|it| *it != first).unwrap_or_default();
        let one = joined([first, second].map(|prime| ((1 << 32) % prime) as u32));
        Self { primes: [first, second].map(Prime::new), seed, one }
    }

    #[inline]
    pub(super) fn key(&self, name: u64) -> Key {
        Key(mix(self.seed ^ mix(name)))
    }

    /// A fingerprint that looks drawn at random, and is the same for the same key and argument.
    #[inline(always)]
    pub(super) fn random(&self, key: Key, argument: u64) -> u64 {
        let bits = mix(key.0.wrapping_add(argument.wrapping_mul(GOLDEN_RATIO)));
        joined([self.primes[0].share(bits as u32), self.primes[1].share((bits >> 32) as u32)])
    }

    #[inline(always)]
    pub(super) fn add(&self, a: u64, b: u64) -> u64 {
        joined([
            self.primes[0].less(1, residue(a, 0) + residue(b, 0)),
            self.primes[1].less(1, residue(a, 1) + residue(b, 1)),
        ])
    }

    #[inline(always)]
    pub(super) fn multiply(&self, a: u64, b: u64) -> u64 {
        let plain = |index| u64::from(residue(a, index)) * u64::from(residue(b, index));
        joined([self.primes[0].reduce(plain(0)), self.primes[1].reduce(plain(1))])
    }
}

impl Prime {
    fn new(value: u64) -> Self {
        let value = value as u32;
        // Each of Newton's steps doubles the bits that are right.
        let step = |it: u32, _| it.wrapping_mul(2u32.wrapping_sub(value.wrapping_mul(it)));
        Self { value, inverse: (0..5).fold(1, step).wrapping_neg() }
    }

    /// The residue of a sum of up to 128 plain products, divided by 2^32.
    #[inline(always)]
    pub(super) fn reduce(self, sum: u64) -> u32 {
        let multiple = u64::from((sum as u32).wrapping_mul(self.inverse)) * u64::from(self.value);
        let quotient = (sum.wrapping_add(multiple) >> 32) as u32;
        self.less(1, self.less(2, self.less(4, self.less(8, quotient))))
    }

    /// Takes so many times the prime off a number, if that has as much.
    #[inline(always)]
    fn less(self, times: u32, number: u32) -> u32 {
        let less = number.wrapping_sub(self.value * times);
        if less < number { less } else { number }
    }

    /// The residue that is as far on its way to the prime as `bits` is to 2^32.
    #[inline(always)]
    fn share(self, bits: u32) -> u32 {
        ((bits as u64 * self.value as u64) >> 32) as u32
    }
}

#[inline(always)]
pub(super) fn residue(fingerprint: u64, index: usize) -> u32 {
    (fingerprint >> (RESIDUE_BITS * index as u32) & RESIDUE) as u32
}

#[inline(always)]
pub(super) fn joined([first, second]: [u32; 2]) -> u64 {
    (second as u64) << RESIDUE_BITS | first as u64
}

/// The last step of the generator SplitMix64.
#[inline(always)]
fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
