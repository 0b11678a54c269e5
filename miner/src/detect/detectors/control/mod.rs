//! Values that are lost, and paths that go the wrong way.

mod statements;

detectors! {
    assignment_as_condition,
    constant_condition,
    contradictory_tests,
    dead_store,
    discarded_result,
    endless_loop,
    endless_recursion,
    flag_never_set,
    identical_branches,
    ignored_parameter,
    lost_increment,
    missing_braces,
    missing_break,
    missing_return,
    negative_size,
    overwritten_setting,
    read_after_clear,
    single_round_loop,
    stray_semicolon,
    unstored_container,
    unthrown_exception,
    unused_result,
    wrong_loop_direction,
    wrong_loop_variable,
    zero_delay,
}
