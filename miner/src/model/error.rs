//! What can go wrong, and what to do about it.

use std::path::PathBuf;

/// A failure whose message names the cause; [`Error::help`] gives the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is described by its message")]
pub enum Error {
    #[error("{} does not exist", .0.display())]
    MissingPath(PathBuf),
    #[error("{} is not a git repository", .0.display())]
    NotARepository(PathBuf),
    #[error("{} has no commits", .0.display())]
    EmptyRepository(PathBuf),
    #[error("{} has no commit before {date}", .path.display())]
    NothingBefore { path: PathBuf, date: jiff::civil::Date },
    #[error("`{revision}` is not a commit of {}", .path.display())]
    UnknownRevision { path: PathBuf, revision: String },
    #[error("{0} and {1} have no common ancestor")]
    NoMergeBase(crate::model::CommitId, crate::model::CommitId),
    #[error("cannot read {what} in {}: {cause}", .path.display())]
    Git { path: PathBuf, what: String, cause: String },
    #[error("{0}")]
    DamagedTemplates(String),
    #[error("the template file has version {0}, which is newer than this program")]
    NewerTemplates(i64),
    #[error("{0}")]
    BadShard(String),
    #[error("{0}")]
    Refused(String),
    #[error("which `{name}` is meant: `{}`?", .classes.join("` or `"))]
    Ambiguous { name: String, classes: Vec<String> },
    #[error("{0}")]
    BrokenLink(String),
    #[error("{0}")]
    TooLarge(String),
}

impl Error {
    /// What the user can do about it.
    pub fn help(&self) -> Option<&'static str> {
        Some(match self {
            Self::MissingPath(_) => "check the path for a typing mistake",
            Self::NotARepository(_) => "give a checkout, a bare repository, a folder of them, or a git URL",
            Self::EmptyRepository(_) => {
                "templates are learned from history, so commit some code or give another repository"
            }
            Self::NothingBefore { .. } => "choose a later date",
            Self::UnknownRevision { .. } => "check the name, or get the commit with `git fetch`",
            Self::NoMergeBase(..) => {
                "in a shallow clone, get the rest of the history with `git fetch --unshallow`"
            }
            Self::Git { .. } => "check the repository with `git fsck`, or clone it again without `--filter`",
            Self::DamagedTemplates(_) => "mend that entry, or write the file again with `precfix mine`",
            Self::NewerTemplates(_) => "upgrade precfix, or write the file again with `precfix mine`",
            Self::BadShard(_) => {
                "run the stages again in order, with one version of precfix: extract, rules, count, merge"
            }
            Self::Refused(_) => "docs/teaching.md says what a template needs",
            Self::Ambiguous { .. } => "put its `import` line before the code, or write its full name",
            Self::BrokenLink(_) => {
                "point the link at a file of the same repository, or put the file in its place"
            }
            Self::TooLarge(_) => "split or remove what is too large; docs/limits.md lists the limits",
        })
    }
}
