//! Tells one set of built-in detectors from another, so that what was made with other ones is made again.

use std::sync::LazyLock;

use miner::TemplateSet;
use sha2::{Digest, Sha256};

/// It changes when a detector is added, removed, reworded or rated anew, whatever the version number does.
pub static DIGEST: LazyLock<String> =
    LazyLock::new(|| hex::encode(Sha256::digest(TemplateSet::built_in().to_toml())));
