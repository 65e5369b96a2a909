#[test]
fn a_file_that_is_not_in_the_table_has_no_constant() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
