//! The wrong name, argument or member among several that look alike.

detectors! {
    self_assignment,
}
