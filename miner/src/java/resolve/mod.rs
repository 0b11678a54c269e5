//! What names and expressions mean: declarations, scopes, types, and the project around a file.

pub(super) mod build_file;
pub(super) mod common;
pub(super) mod declarations;
pub(super) mod jdk;
mod lambdas;
pub(super) mod members;
pub(super) mod misplaced;
mod overloads;
pub(super) mod problems;
pub(super) mod project;
mod references;
pub(super) mod scope;
pub(super) mod siblings;
pub(super) mod types;
pub(super) mod typing;
pub(super) mod unit;
