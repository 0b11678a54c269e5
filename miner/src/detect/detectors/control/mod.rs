//! Values that are lost, and paths that go the wrong way.

detectors! {}
