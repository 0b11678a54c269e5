//! Null where a value is needed.

mod demand;
mod result_use;

detectors! {
    absent_result,
    check_after_use,
    missing_row,
    null_element,
    null_for_optional,
    null_path,
    null_result,
    null_test_joined,
    nullable_variable,
    optional_get,
    unchecked_lookup,
    unguarded_field,
}
