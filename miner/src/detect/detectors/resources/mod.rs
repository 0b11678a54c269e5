//! Resources, locks, threads and exceptions.

mod calls;
mod catches;
mod lazy_field;
mod locks;
mod skipped_release;

detectors! {
    double_checked_locking,
    dropped_cause,
    empty_catch,
    executor_left_running,
    ignored_put_if_absent,
    lost_interrupt,
    monitor_not_held,
    published_too_early,
    return_in_finally,
    shared_date_format,
    stored_after_unlock,
    thread_run,
    thread_state_left,
    unclosed_resource,
    unlock_not_held,
    unreleased_lock,
    unsuitable_monitor,
    volatile_increment,
    wrong_unlock,
}
