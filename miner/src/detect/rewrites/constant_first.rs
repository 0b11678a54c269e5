//! `equals` is called on a value that may be null, with a constant as the argument.
//!
//! `role.equals("admin")` becomes `"admin".equals(role)`.

use super::edit::Edit;
use super::wording::{Words, code};
use super::{Effect, RewriteKind, technique};
use crate::java::pattern::Pattern;
use crate::java::{Node, Role, Unit, flow};
use crate::model::{Evidence, Form, Labels, PatchType, Technique};

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    if !edit.keeps_call() || !edit.old.name().starts_with("equals") {
        return None;
    }
    let (was, now) = (Vec::from_iter(edit.old.arguments()), Vec::from_iter(edit.new.arguments()));
    let ([argument], [_]) = (&was[..], &now[..]) else { return None };
    let receiver = edit.new.child(Role::Object)?;
    let is_constant = receiver.is_constant()
        || edit.is_form(receiver, Form::Constant)
        || edit.is_form(receiver, Form::Literal);
    (argument.hash() == receiver.hash() && is_constant).then_some(Effect::NullSafe)
}

pub(super) struct ConstantFirst;

impl RewriteKind for ConstantFirst {
    fn title(&self, words: &Words<'_>) -> String {
        format!("Call {} on the constant", code(&format!("{}()", words.pattern.defect.first().name())))
    }

    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "A null then compares as false, where it now throws a `NullPointerException`.".to_owned()
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Reliability)
    }

    fn labels(&self) -> Option<Labels> {
        Some(technique(Technique::Validation))
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, _: &Pattern, site: Node<'t>) -> bool {
        site.child(Role::Object).is_some_and(|receiver| flow::may_be_null(unit, receiver))
    }

    fn least_confidence(&self) -> f64 {
        0.6
    }
}
