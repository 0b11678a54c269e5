//! Null where a value is needed.

detectors! {}
