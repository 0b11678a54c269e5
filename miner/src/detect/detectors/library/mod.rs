//! Misuse of the language's types, and of the JDK and common libraries.

mod constants;
mod identity;
mod operands;
mod unrelated_types;

detectors! {
    array_as_object,
    boxed_equality,
    builder_default,
    changed_while_iterated,
    date_pattern,
    format_arguments,
    heap_order,
    index_past_end,
    inexact_decimal,
    int_overflow,
    integer_division,
    log_placeholders,
    lost_bits,
    missed_first_position,
    negative_abs,
    property_as_parser,
    regex_metacharacter,
    remove_by_position,
    string_identity,
    time_unit,
    truncated_length,
    undeclared_option,
    unmodifiable_change,
    unrelated_equals,
    unrelated_key,
}
