//! From generic MLIR to patterns and kernels.

use crate::support::*;

#[test]
fn a_pattern_has_its_conditions_and_annotations() {
    let pattern = pattern(&[]);
    assert_eq!(pattern.name.as_deref(), Some("select"));
    assert_eq!(pattern.benefit(), Some(2));
    assert_eq!(pattern.first_unmodelled(), None);
    assert_eq!(pattern.plain_maps().unwrap()[1].results, [Some(1), Some(2)]);
    assert!(pattern.blocks(&pattern));
    assert_eq!(pattern.kernel().unwrap().function, "tile");
    let config = pattern.config().unwrap();
    assert_eq!(
        [config.tile_of(0), config.tile_of(2), config.threads()],
        [Some(16), None, Some(64)]
    );
}

#[test]
fn an_unknown_native_is_kept_as_unmodelled() {
    let module = read(&MATMUL.replace("dimIsMultipleOf", "isNice")).unwrap();
    assert_eq!(module.patterns[0].first_unmodelled(), Some("this use of `isNice`"));
    assert_eq!(module.patterns[0].size_tests().count(), 0);
}

#[test]
fn a_kernel_has_its_signature_and_its_memory() {
    let kernel = read(MATMUL).unwrap().functions.remove(0);
    assert_eq!(kernel.parameter_shape(0).unwrap().dims, [Some(16), None]);
    assert_eq!(kernel.allocations[0].bytes, Some(1024));
    // To return the accumulator is not to read it.
    assert!(!kernel.reads_last_parameter);
}

#[test]
fn a_fingerprint_ignores_the_name_and_not_the_body() {
    let fingerprint = |text: &str| read(text).unwrap().functions[0].fingerprint;
    assert_eq!(fingerprint(MATMUL), fingerprint(&MATMUL.replace("\"tile\"", "\"other\"")));
    assert_ne!(fingerprint(MATMUL), fingerprint(&MATMUL.replace("16x32xf16", "16x36xf16")));
}

#[test]
fn text_that_is_cut_short_is_refused() {
    assert!(read(&MATMUL[..MATMUL.len() / 2]).unwrap_err().starts_with("expected "));
}
