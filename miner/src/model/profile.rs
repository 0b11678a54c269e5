//! The presets of mining.

/// A preset of the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Profile {
    /// Every commit, insertions too, with types and vetting.
    #[default]
    Default,
    /// The paper's recipe: keyword commits of at most five files, replaced code only, no vetting.
    Paper,
}
