//! The wrong name, argument or member among several that look alike.

mod shapes;
mod spelling;

detectors! {
    copied_name,
    duplicate_condition,
    duplicate_key,
    hashed_not_compared,
    hidden_field,
    identical_operands,
    incomplete_copy,
    key_as_value,
    mismatched_comparison,
    namesake_constant,
    never_assigned_field,
    read_before_assignment,
    self_assignment,
    swapped_arguments,
    swapped_log_arguments,
    unmapped_constant,
    unset_boxed_field,
    unset_field_hashed,
    unstopped_part,
    unstored_parameter,
    unused_loop_variable,
    wrong_accessor,
    wrong_map,
    wrong_null_check,
}
