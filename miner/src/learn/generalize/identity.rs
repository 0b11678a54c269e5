//! What a mined template's id is made from.

use smol_str::SmolStr;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::Shape;

/// The shape and the types that calls are made on. What more examples tend to loosen, such as the
/// restrictions on arguments, is left out of the id, so that it stays.
#[derive(Clone)]
pub(crate) struct Identity {
    pub shape: Shape,
    pub for_tests: bool,
    pub receivers: Vec<String>,
    /// No part of the id. They tell whose methods the shape calls, should one have been renamed.
    pub hole_types: Vec<Option<SmolStr>>,
}

impl Identity {
    pub fn id(&self) -> String {
        let text = format!("{:x} {} {}", self.shape.key(), self.for_tests, self.receivers.join(" "));
        format!("{:010x}", xxh3_64(text.as_bytes()) >> 24)
    }
}
