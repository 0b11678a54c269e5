//! Java as text and as syntax trees. Nothing here knows what a name refers to.

pub(super) mod angles;
mod completion;
pub(super) mod convert;
mod digest;
pub(super) mod file;
pub(super) mod idioms;
pub(super) mod lex;
pub(super) mod outline;
pub(super) mod parse;
mod pieces;
pub(super) mod precedence;
pub(super) mod print;
mod queries;
pub(super) mod regions;
mod shelf;
mod stub;
mod tokens;
pub(super) mod tree;
