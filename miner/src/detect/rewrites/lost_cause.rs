//! A `catch` throws a new exception without the one that it caught.
//!
//! `throw new StoreException("no stock")` becomes `throw new StoreException("no stock", e)`.

use super::edit::Edit;
use super::site::enclosing_catch;
use super::support::Support;
use super::wording::Words;
use super::{Effect, RewriteKind, technique};
use crate::java::pattern::Pattern;
use crate::java::{Kind, Node, Role, Type, Unit, simple_name};
use crate::model::{Evidence, Form, Labels, PatchType, Technique};

/// The trace of these shows only the call that the new exception is about.
const SELF_EXPLAINING: [&str; 8] = [
    "ClassNotFoundException",
    "CloneNotSupportedException",
    "InterruptedException",
    "MalformedURLException",
    "ParseException",
    "StackOverflowError",
    "TimeoutException",
    "UnsupportedEncodingException",
];

/// These have many causes, which only their own message and trace tell apart.
const BROAD: [&str; 4] = ["ExecutionException", "GeneralSecurityException", "IOException", "SQLException"];

pub(super) fn recognize(edit: &Edit<'_>) -> Option<Effect> {
    let added = edit.added_argument()?;
    (edit.old.kind() == Kind::New && edit.is_form(added, Form::Caught)).then_some(Effect::KeepsCause)
}

pub(super) struct LostCause;

impl RewriteKind for LostCause {
    fn title(&self, words: &Words<'_>) -> String {
        format!("Pass the caught exception to {} as its cause", words.defect_callee())
    }

    fn explain(&self, _: &Pattern, _: &Evidence) -> String {
        "Without it, the stack trace of the original failure is lost.".to_owned()
    }

    fn patch_type(&self) -> Option<PatchType> {
        Some(PatchType::Reliability)
    }

    fn labels(&self) -> Option<Labels> {
        Some(Labels { failure_path: Some(true), ..technique(Technique::ErrorReporting) })
    }

    fn has_point<'t>(&self, unit: &Unit<'t>, _: &Pattern, site: Node<'t>) -> bool {
        enclosing_catch(site).is_some_and(|clause| !rejects_input(unit, clause, site) && !is_reported(clause))
    }

    fn least_confidence(&self) -> f64 {
        0.7
    }

    fn holds_by_analogy(&self, support: &Support) -> bool {
        support.tally.usage_share() >= 0.5
    }
}

/// Whether the caught exception only says that a value was malformed, a name unknown or a wait
/// cut short. The new message says that better, so the cause would add nothing.
fn rejects_input<'t>(unit: &Unit<'t>, clause: Node<'t>, thrown: Node<'t>) -> bool {
    let Some(name) =
        clause.child_of_kind(Kind::CatchParameter).and_then(|parameter| parameter.child(Role::Name))
    else {
        return false;
    };
    let (caught, unchecked) =
        (unit.type_of(name).unwrap_or_else(Type::unknown), Type::named("java.lang.RuntimeException"));
    let is_catch_all = unit.is_assignable(&unchecked, &caught) == Some(true);
    let is_quoted = unit.variable(name).is_some_and(|variable| !unit.uses(variable).is_empty());
    // A particular exception that is put into other words has nothing more to tell.
    let is_broad = is_catch_all || BROAD.contains(&simple_name(&caught.name));
    name.text().starts_with("ignore")
        || only_parses(clause)
        || !is_broad && !is_quoted
        || simple_name(&caught.name).starts_with("NoSuch")
        || SELF_EXPLAINING.contains(&simple_name(&caught.name))
        || thrown.callee_name() == "IllegalArgumentException" && (is_catch_all || is_quoted)
        || !is_catch_all && unit.is_assignable(&caught, &unchecked) == Some(true)
}

/// The `try` is one statement that turns a text into a constant or a number.
fn only_parses(clause: Node<'_>) -> bool {
    let attempt = clause.parent().and_then(|attempt| attempt.child(Role::Body));
    attempt.is_some_and(|body| {
        body.parts().count() == 1
            && body.leaves().any(|word| matches!(word.text(), "valueOf" | "parseInt" | "parseLong"))
    })
}

/// The `catch` gives the exception or its cause to a logger, a handler or `addSuppressed`, so its
/// trace is not lost.
fn is_reported(clause: Node<'_>) -> bool {
    let name = clause.child_of_kind(Kind::CatchParameter).map_or("", Node::name);
    clause.leaves().filter(|word| word.text() == name).any(|word| {
        let asked = word.receiver_of().map_or("", Node::name);
        let value = word.receiver_of().filter(|_| asked == "getCause").unwrap_or(word);
        let only_prints =
            |call: Node<'_>| matches!(call.name(), "format" | "formatted" | "valueOf" | "append");
        asked == "printStackTrace" || value.passed_to().is_some_and(|call| !only_prints(call))
    })
}
