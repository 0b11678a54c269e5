//! Null where a value is needed.

mod callers;
mod demand;
mod result_use;

pub(crate) use callers::is_borne_out;

detectors! {
    absent_result,
    check_after_use,
    lazy_field_bypassed,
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
