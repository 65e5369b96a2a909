//! The ways in which generated code can hold a file's contents.

/// Gives embedded data the alignment that IREE's own has.
#[repr(C, align(64))]
#[doc(hidden)]
pub struct Aligned<T: ?Sized>(pub T);

/// A file's contents and a NUL.
#[doc(hidden)]
pub enum Data {
    Plain(&'static [u8]),
    /// A range of what a function returns. A blob that the assembler included is no Rust constant,
    /// and a compressed file does not exist until it is asked for.
    Lazy(fn() -> &'static [u8], usize, usize),
}

impl Data {
    pub(crate) fn get(&self) -> &'static [u8] {
        match *self {
            Self::Plain(bytes) => bytes,
            Self::Lazy(whole, start, end) => &whole()[start..end],
        }
    }
}

/// A file that is inflated on first use, once.
#[cfg(feature = "compress")]
#[doc(hidden)]
pub struct Packed {
    deflated: &'static [u8],
    len: usize,
    inflated: std::sync::OnceLock<&'static [u8]>,
}

#[cfg(feature = "compress")]
impl Packed {
    /// `len` does not count the NUL.
    pub const fn new(deflated: &'static [u8], len: usize) -> Self {
        Self { deflated, len, inflated: std::sync::OnceLock::new() }
    }

    pub fn get(&self) -> &'static [u8] {
        self.inflated.get_or_init(|| {
            const ALIGN: usize = align_of::<Aligned<u8>>();
            let room = std::vec![0; self.len + ALIGN].leak();
            let skip = room.as_ptr().addr().wrapping_neg() % ALIGN;
            let room = &mut room[skip..=skip + self.len];
            let written = miniz_oxide::inflate::decompress_slice_iter_to_slice(
                room,
                [self.deflated].into_iter(),
                false,
                true,
            );
            assert_eq!(written, Ok(self.len), "the generated table is damaged");
            room
        })
    }
}

/// The [`Data`] of a compressed file.
#[cfg(feature = "compress")]
#[doc(hidden)]
#[macro_export]
macro_rules! __packed {
    ($deflated:expr, $len:literal) => {{
        static PACKED: $crate::__private::Packed = $crate::__private::Packed::new($deflated, $len);
        $crate::__private::Data::Lazy(|| PACKED.get(), 0, $len + 1)
    }};
}

#[cfg(not(feature = "compress"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __packed {
    ($($arguments:tt)*) => {
        ::core::compile_error!(
            "a compressed table needs the `compress` feature of the ukembed crate"
        )
    };
}

/// Defines `blob::get()`, which returns the `$len` bytes of `$file` in `OUT_DIR`.
///
/// rustc copies what `include_bytes!` reads several times over, and the assembler does not. The
/// symbol is weak because it is named for its contents, and two crates may embed the same.
#[doc(hidden)]
#[macro_export]
macro_rules! __blob {
    ($file:literal, $symbol:ident, $len:literal) => {
        #[cfg(all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64"),
            not(miri)
        ))]
        mod blob {
            ::core::arch::global_asm!(
                ::core::concat!(".ifndef ", ::core::stringify!($symbol)),
                ::core::concat!(".pushsection .rodata.", ::core::stringify!($symbol), ",\"a\""),
                ".balign 64",
                ::core::concat!(".weak ", ::core::stringify!($symbol)),
                ::core::concat!(".hidden ", ::core::stringify!($symbol)),
                ::core::concat!(::core::stringify!($symbol), ":"),
                ::core::concat!(".incbin \"", ::core::env!("OUT_DIR"), "/", $file, "\""),
                ::core::concat!(".org ", ::core::stringify!($symbol), " + ", $len),
                ".popsection",
                ".endif",
            );

            #[inline(never)]
            pub fn get() -> &'static [u8] {
                // SAFETY: the assembly above defines the symbol as read-only bytes, and `.org`
                // makes them exactly this many, or fails the build.
                unsafe extern "C" {
                    safe static $symbol: [u8; $len];
                }
                &$symbol
            }
        }

        #[cfg(not(all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64"),
            not(miri)
        )))]
        mod blob {
            pub fn get() -> &'static [u8] {
                static BLOB: &$crate::__private::Aligned<[u8; $len]> = &$crate::__private::Aligned(
                    *::core::include_bytes!(::core::concat!(::core::env!("OUT_DIR"), "/", $file)),
                );
                &BLOB.0
            }
        }
    };
}
