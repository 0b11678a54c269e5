//! Resources, locks, threads and exceptions.

detectors! {}
