//! Rules as parsed Java with holes: where one matches, and how its patch is written there.

pub(crate) mod declaration;
pub(crate) mod matcher;
pub(crate) mod needs;
mod parsed;
pub(crate) mod rewrite;
mod template;

pub(crate) use parsed::{Pattern, atoms, hole_of, parse_side};
