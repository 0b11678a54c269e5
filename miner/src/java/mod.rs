//! Everything that the miner knows about Java, with no build and no classpath.
//!
//! This is the only user of tree-sitter. Knowledge is partial by nature: a question about a type
//! that is neither in the JDK nor in the source at hand gets `None`, never a guess.

pub(crate) mod flow;
pub(crate) mod pattern;
mod resolve;
pub(crate) mod summary;
mod syntax;

pub(crate) use flow::null_test;
pub(crate) use resolve::build_file::{CURRENT_LEVEL, java_level};
pub(crate) use resolve::common::{is_common_knowledge, is_keyword};
pub(crate) use resolve::declarations::{Declarations, Import, Marks};
pub(crate) use resolve::jdk::{
    class_called, is_jdk_class, is_missing_from_jdk, jdk_classes_called, jdk_subtypes,
};
pub(crate) use resolve::misplaced::class_name_problem;
pub(crate) use resolve::problems::{Problem, problems};
pub(crate) use resolve::project::{
    FileCache, Inquiry, Mention, Project, Vocabulary, class_key_of, source_text,
};
pub(crate) use resolve::scope::Variable;
pub use resolve::siblings::Sibling;
pub(crate) use resolve::siblings::{Access, Siblings, WithSiblings};
pub(crate) use resolve::types::{Type, simple_name};
pub(crate) use resolve::unit::{Classpath, Meaning, Unit, split_package};
pub(crate) use syntax::file::{Limit, MAX_MEMBER_TOKENS, parse_file, parse_member, parse_wanted};
pub(crate) use syntax::idioms::{
    copyright_holder, is_assertion, is_constant_name, is_generated, is_incidental, is_logging, is_test_path,
    starts_with_word,
};
pub(crate) use syntax::lex::{comments, has_comment, name_key, spans, words};
pub(crate) use syntax::outline::{Item, Outline};
#[cfg(feature = "bench")]
pub(crate) use syntax::parse::parse_plainly;
pub(crate) use syntax::parse::{Fragment, parse};
pub(crate) use syntax::precedence::needs_parentheses;
pub(crate) use syntax::print::print;
pub(crate) use syntax::regions::{Region, regions};
pub(crate) use syntax::tree::{Kind, Node, Role, Tree};
