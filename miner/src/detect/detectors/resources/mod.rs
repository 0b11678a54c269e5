//! Resources, locks, threads and exceptions.

mod calls;
mod catches;
mod lazy_field;
mod locks;
mod loggers;
mod skipped_release;

detectors! {
    completed_twice,
    double_checked_locking,
    dropped_cause,
    empty_catch,
    exception_as_message,
    executor_left_running,
    filled_in_parallel,
    ignored_put_if_absent,
    lost_interrupt,
    monitor_not_held,
    never_completed,
    outlives_lock,
    outlives_resource,
    periodic_task_dies,
    published_too_early,
    return_in_finally,
    shared_date_format,
    shared_stateful_object,
    skipped_count_down,
    skipped_restore,
    stale_flag,
    stored_after_unlock,
    thread_run,
    thread_state_left,
    unclosed_resource,
    unguarded_change,
    unlock_not_held,
    unlogged_exception,
    unreleased_lock,
    unrepeated_check,
    unsuitable_monitor,
    volatile_increment,
    wrong_unlock,
}
