//! An error that the user can mend.

/// Found anywhere in an error's chain, its remedy is printed as the `help:` line.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Problem {
    cause: String,
    pub help: &'static str,
}

impl Problem {
    pub fn new(cause: impl Into<String>, help: &'static str) -> Self {
        Self { cause: cause.into(), help }
    }
}
