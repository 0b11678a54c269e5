//! Everything that the miner knows about Java, with no build and no classpath.
//!
//! This is the only user of tree-sitter. Knowledge is partial by nature: a question about a type
//! that is neither in the JDK nor in the repository gets `None`, never a guess.

mod angles;
mod build_file;
mod common;
mod declarations;
mod file;
pub(crate) mod flow;
mod idioms;
mod jdk;
mod lex;
mod members;
mod outline;
mod parse;
mod precedence;
mod print;
mod problems;
mod regions;
mod scope;
mod tree;
mod types;
mod typing;
mod unit;

pub(crate) use build_file::{BUILD_FILES, CURRENT_LEVEL, java_level};
pub(crate) use common::is_common_knowledge;
pub(crate) use declarations::{Declarations, Import, Marks};
pub(crate) use file::{Limit, MAX_MEMBER_TOKENS, parse_file, parse_member, parse_wanted};
pub(crate) use idioms::{
    copyright_holder, is_assertion, is_constant_name, is_generated, is_incidental, is_test_path,
    is_vendored_path,
};
pub(crate) use jdk::{class_called, is_jdk_class, jdk_subtypes};
pub(crate) use lex::{has_comment, spans, words};
pub(crate) use outline::{Item, Outline};
pub(crate) use parse::{Fragment, parse, parse_versions};
pub(crate) use precedence::needs_parentheses;
pub(crate) use print::print;
pub(crate) use problems::{Problem, problems};
pub(crate) use regions::{Region, regions};
pub(crate) use tree::{Kind, Node, Role, Tree};
pub(crate) use types::{Type, simple_name};
pub(crate) use unit::{Classpath, Meaning, Unit, split_package};
