//! Misuse of the language's types, and of the JDK and common libraries.

mod constants;
mod identity;
mod operands;
mod unrelated_types;

detectors! {
    array_as_object,
    array_downcast,
    boxed_equality,
    builder_default,
    changed_while_iterated,
    comparator_contract,
    date_pattern,
    endless_decimal,
    foreign_placeholder,
    format_arguments,
    heap_order,
    index_past_end,
    inexact_decimal,
    int_overflow,
    integer_division,
    literal_zone,
    log_placeholders,
    lost_bits,
    misgrouped_arithmetic,
    missed_first_position,
    missing_space,
    missing_time_field,
    negative_abs,
    negative_index,
    path_encoding,
    property_as_parser,
    regex_as_text,
    regex_metacharacter,
    remove_by_position,
    string_identity,
    time_unit,
    truncated_length,
    undeclared_option,
    unmodifiable_change,
    unquoted_text,
    unrelated_equals,
    unrelated_key,
    wrapped_result,
}
