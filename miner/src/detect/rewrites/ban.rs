//! Code that a team has ruled out, such as `new ObjectMapper()` outside its JSON helper.
//!
//! Only a person teaches a ban, and their message says what to do instead.

use super::wording::Words;
use super::{RewriteKind, plain_finding};
use crate::detect::Finding;
use crate::java::Node;
use crate::java::pattern::Pattern;
use crate::java::pattern::matcher::Match;
use crate::java::pattern::rewrite::Place;
use crate::model::Evidence;

pub(super) struct Ban;

impl RewriteKind for Ban {
    fn title(&self, words: &Words<'_>) -> String {
        let (pattern, first) = (words.pattern, words.pattern.defect.first());
        // A constant is part of what is wrong, as in `getInstance("MD5")`.
        let is_any_call = first.kind().is_invocation() && !first.arguments().any(Node::is_constant);
        let banned = if pattern.is_declaration {
            Words::outline(&pattern.rule.defect)
        } else if is_any_call {
            words.defect_callee()
        } else {
            words.sketch(&pattern.defect.roots())
        };
        format!("Do not use {banned}")
    }

    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        String::new()
    }

    fn is_right_anywhere(&self) -> bool {
        false
    }

    fn finding<'t>(
        &self,
        _: &Place<'_, 't>,
        _: &Pattern,
        found: &Match<'t>,
        _: Option<Node<'t>>,
    ) -> Option<Finding> {
        Some(plain_finding(found))
    }
}
