//! The labels by which commits and templates are sorted.

use serde::{Deserialize, Serialize};

/// What a commit or a template is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PatchType {
    /// Corrects wrong behaviour.
    Bug,
    /// Makes right behaviour cheaper.
    Performance,
    /// Guards against failures that have not happened yet.
    Reliability,
    /// Adds behaviour.
    Feature,
    /// Leaves behaviour as it is.
    #[default]
    Maintenance,
}

display_as_name!(PatchType);

/// What was wrong with the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BugPattern {
    /// Its logic.
    Semantic,
    /// A race, or the use of a lock.
    Concurrency,
    /// A null, a leak, or running out of memory.
    Memory,
    /// What it did about a failure.
    ErrorHandling,
    /// Neither the message nor the diff tells.
    Unknown,
}

/// A kind of [`BugPattern::Memory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MemoryFault {
    /// A null was used.
    Null,
    /// Something was not closed or let go of.
    ResourceLeak,
}

/// What a bug led to, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Consequence {
    /// Stored data was damaged or lost.
    Corruption,
    /// Threads waited for each other.
    Deadlock,
    /// An operation never ended.
    Hang,
    /// An exception that nobody meant, such as a `NullPointerException`.
    Crash,
    /// Memory, threads or handles piled up.
    Leak,
    /// An operation failed, and said so.
    Error,
    /// It gave a wrong result.
    Wrong,
    /// Neither the message nor the diff tells.
    Unknown,
}

/// How a patch gains speed or reliability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Technique {
    /// Keeps a result or an object for the next time.
    Caching,
    /// Makes or copies fewer objects.
    Allocation,
    /// Locks less, or more safely.
    Synchronization,
    /// Does work in bulk or side by side.
    Batching,
    /// Puts work off, or leaves it out.
    Laziness,
    /// Checks a value before it is used.
    Validation,
    /// Says more about a failure.
    ErrorReporting,
    /// Bounds a time or a size.
    Limit,
    /// Tries again, or falls back.
    Recovery,
    /// Releases what was taken.
    Cleanup,
    /// Neither the message nor the diff tells.
    Unknown,
}

display_as_name!(BugPattern, MemoryFault, Consequence, Technique);

/// The finer labels of a commit or a template. Each is `None` where it does not apply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Labels {
    /// Of a bug.
    pub pattern: Option<BugPattern>,
    /// Of a memory bug.
    pub memory: Option<MemoryFault>,
    /// Of a bug.
    pub consequence: Option<Consequence>,
    /// Whether a bug lay in a `catch`, a `finally` or an error return. `None` too if no method changed.
    pub failure_path: Option<bool>,
    /// Of a performance or reliability patch.
    pub technique: Option<Technique>,
    /// The analyser or fuzzer that the message names.
    pub tool: Option<String>,
}

/// The paper's four kinds of template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Category {
    /// Calls another API, or the same one with other arguments.
    ApiModification,
    /// Adds a check.
    ValidationCheck,
    /// Leaves several steps to one call.
    ApiWrapping,
    /// Anything else.
    Other,
}

impl std::fmt::Display for Category {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::ApiModification => "API modification",
            Self::ValidationCheck => "validation check",
            Self::ApiWrapping => "API wrapping",
            Self::Other => "other",
        })
    }
}
