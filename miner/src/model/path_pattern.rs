//! The paths that a rule leaves out.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Compiling one recurses into its braces.
const MAX_BYTES: usize = 500;

/// A pattern as in `.gitignore`: one without a slash matches at any depth, and a folder covers what
/// is in it.
pub(crate) struct PathPattern {
    pub text: String,
    /// The same as two plain globs from the repository's root, for the path and for what is in it.
    pub globs: [String; 2],
    set: GlobSet,
}

impl PathPattern {
    /// An error says what is wrong with the text.
    pub fn new(text: &str) -> Result<Self, String> {
        let trimmed = text.trim_start_matches("./").trim_end_matches('/');
        if text.starts_with('!') || trimmed.trim().is_empty() || text.len() > MAX_BYTES {
            return Err(format!("each has 1 to {MAX_BYTES} bytes, and none starts with `!`"));
        }
        let depth = if trimmed.contains('/') || text.starts_with("./") { "" } else { "**/" };
        let globs = ["", "/**"].map(|inside| format!("{depth}{}{inside}", trimmed.trim_start_matches('/')));
        let mut set = GlobSetBuilder::new();
        for glob in &globs {
            let glob = GlobBuilder::new(glob).literal_separator(true).build();
            set.add(glob.map_err(|error| format!("`{text}` is none: {}", error.kind()))?);
        }
        Ok(Self { text: text.to_owned(), globs, set: set.build().map_err(|error| error.to_string())? })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }
}
