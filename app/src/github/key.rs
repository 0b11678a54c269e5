//! The App's private key.

use std::path::Path;

use anyhow::Context;
use jsonwebtoken::{Algorithm, EncodingKey};

use crate::model::Problem;

const HELP: &str = "set PRECFIX_PRIVATE_KEY_FILE to the .pem file from \"Generate a private key\" on the App's settings page";

/// A key that is known to sign.
pub struct PrivateKey(pub(super) EncodingKey);

impl PrivateKey {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let pem = std::fs::read(path)
            .context(Problem::new(format!("cannot read the private key {}", path.display()), HELP))?;
        Self::parse(&pem, path)
    }

    /// `path` is where the text came from.
    pub fn parse(pem: &[u8], path: &Path) -> anyhow::Result<Self> {
        // A public or damaged key parses too, and would fail only at the first request.
        EncodingKey::from_rsa_pem(pem)
            .ok()
            .filter(|key| jsonwebtoken::crypto::sign(b"", key, Algorithm::RS256).is_ok())
            .map(Self)
            .context(Problem::new(format!("{} is not an RSA private key in PEM form", path.display()), HELP))
    }
}
