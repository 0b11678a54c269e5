//! Follows a call's result to its test for null, or to the first use that needs one.

use super::demand::{Demand, demand, may_be_demanded};
use crate::detect::repair::{constant_first, guard};
use crate::detect::{Belief, Finding, Grounds, Subject, quote};
use crate::java::flow::{Value, bare, body_around, carrier, holder};
use crate::java::{Kind, Node, Role, Unit, null_test, starts_with_word};

/// Calls that make sure of a thing, or put it there, begin like this.
const ASSURING: [&str; 25] = [
    "has", "contains", "exist", "is", "can", "check", "valid", "verify", "ensure", "assert", "require",
    "put", "add", "create", "insert", "save", "register", "init", "compute", "update", "count", "keySet",
    "entrySet", "mkdir", "load",
];

pub(super) struct BareUse<'t> {
    call: Node<'t>,
    pub at: Node<'t>,
    pub demand: Demand,
}

impl<'t> BareUse<'t> {
    /// `reason` is a sentence that says why the call can give null.
    pub fn finding(&self, unit: &Unit<'t>, reason: &str) -> Finding {
        // A bare `get` says little without its map.
        let named = if self.call.name() == "get" { self.call.text() } else { self.call.name() };
        let (method, used) = (quote(named), self.demand.describe());
        let (title, evidence) = match self.at == self.call {
            true => (format!("{method} can return null"), format!("{reason} Here its result is {used}.")),
            false => {
                let (name, line) = (quote(self.at.text()), unit.line(self.call));
                (
                    format!("{name} is null when {method} returns null"),
                    format!("{reason} {name} gets its result on line {line}, and with no test is {used}."),
                )
            }
        };
        let at = if self.at == self.call { self.call.child(Role::Name).unwrap_or(self.at) } else { self.at };
        let repair = constant_first(unit, self.call).or_else(|| guard(unit, self.call, self.at, None));
        Finding::new(at, title, evidence).with_repair(repair)
    }

    /// A finding that the other callers must bear out.
    pub fn belief(&self, unit: &Unit<'t>, reason: &str, grounds: Grounds) -> Option<Finding> {
        let belief = Belief {
            subject: Subject::of(unit, self.call)?,
            grounds,
            offset: self.call.range().start,
            support: None,
        };
        Some(Finding { belief: Some(belief), ..self.finding(unit, reason) })
    }
}

/// The call itself, or the later uses of the local variable that holds its result.
pub(super) fn places<'t>(unit: &Unit<'t>, call: Node<'t>) -> Vec<Node<'t>> {
    let later = holder(unit, call).map(|variable| unit.uses(&variable)).unwrap_or_default();
    [call].into_iter().chain(later.into_iter().filter(|place| place.index() >= call.indices().end)).collect()
}

pub(super) fn bare_use<'t>(unit: &Unit<'t>, call: Node<'t>) -> Option<BareUse<'t>> {
    let is_untested = |place: Node<'t>| match unit.value(place) {
        // A method that was given the value may have checked it, unless it only stores it.
        Some(Value::Untested { source, passed_to }) => {
            source == call
                && passed_to.iter().all(|other| starts_with_word(other.name(), &["set", "put", "add"]))
        }
        _ => false,
    };
    let mut places = places(unit, call).into_iter().filter(|place| may_be_demanded(*place));
    let (at, demand) = places.find_map(|place| Some((place, demand(unit, place)?)))?;
    (body_around(at) == body_around(call) && is_untested(at) && !is_assured(call, at) && !is_caught(at))
        .then_some(BareUse { call, at, demand })
}

/// Whether a call's result is compared with null, at once or through a local variable.
pub(super) fn is_tested<'t>(unit: &Unit<'t>, call: Node<'t>) -> bool {
    places(unit, call).into_iter().take(4).any(|place| test_of(place).is_some())
}

/// The condition that compares this very node with null.
pub(super) fn test_of(value: Node<'_>) -> Option<Node<'_>> {
    let outer = carrier(value);
    let condition = outer.passed_to().or(outer.parent())?;
    let is_exact = null_test(condition).is_some_and(|test| test.is_exact);
    (is_exact || outer.passed_to().is_some_and(|call| call.name() == "ofNullable")).then_some(condition)
}

/// Whether the member has asked about the same thing before, has put it there, or took the key from
/// the same place, as with `containsKey`, `put` or `keySet` before a `get`.
pub(super) fn is_assured<'t>(call: Node<'t>, at: Node<'t>) -> bool {
    let receiver = |call: Node<'t>| call.child(Role::Object).map(Node::hash);
    let keys = Vec::from_iter(call.arguments().map(|argument| bare(argument).hash()));
    let is_instance =
        call.child(Role::Object).is_some_and(|object| !object.text().starts_with(char::is_uppercase));
    let assures = |other: Node<'t>| {
        let shares_key = || other.arguments().any(|argument| keys.contains(&bare(argument).hash()));
        let is_own = is_instance && receiver(other) == receiver(call);
        let is_asked_of_key = || receiver(other).is_some_and(|object| keys.contains(&object));
        // Adding the key to another collection, or testing the key itself, says nothing of this call.
        let is_unrelated = matches!(other.name(), "add" | "put") && !is_own || null_test(other).is_some();
        let is_assuring = !is_unrelated && ASSURING.iter().any(|verb| other.name().starts_with(verb));
        let is_about_all = keys.is_empty() || other.arguments().next().is_none();
        // The same call once more has been tested, or has already been reported.
        other.hash() == call.hash() && other.index() < call.index()
            || is_assuring && (shares_key() || is_own && is_about_all || is_asked_of_key())
    };
    let before =
        call.member().into_iter().flat_map(Node::descendants).take_while(|node| node.index() < at.index());
    before
        .filter(|other| other.kind() == Kind::Call && !other.contains(call) && !other.contains(at))
        .any(assures)
}

/// Whether a handler around a node expects what a null value would throw there.
pub(super) fn is_caught(node: Node<'_>) -> bool {
    expects(node, &["NullPointerException", "NumberFormatException"])
}

/// Whether a handler around a node names one of the exceptions, or falls back quietly on any failure.
pub(super) fn expects(node: Node<'_>, exceptions: &[&str]) -> bool {
    let attempts =
        node.ancestors().filter(|part| part.role() == Role::Body && part.parent_kind() == Kind::Try);
    let mut clauses =
        attempts.filter_map(Node::parent).flat_map(Node::parts).filter(|part| part.kind() == Kind::Catch);
    clauses.any(|clause| {
        let Some(caught) = clause.child_of_kind(Kind::CatchParameter) else { return false };
        let is_ignored = || clause.leaves().filter(|word| word.text() == caught.name()).count() == 1;
        caught.leaves().any(|name| match name.text() {
            "Exception" | "Throwable" | "RuntimeException" => is_ignored(),
            named => exceptions.contains(&named),
        })
    })
}

/// The other calls of that name in the file that `is_alike` accepts. A file that is too large to search has none.
pub(super) fn namesakes<'t>(
    unit: &Unit<'t>,
    call: Node<'t>,
    is_alike: impl Fn(Node<'t>) -> bool,
) -> Vec<Node<'t>> {
    const MAX_NODES: usize = 60_000;
    const MAX_NAMESAKES: usize = 20;
    let all = Some(unit.tree.root()).filter(|root| root.indices().len() <= MAX_NODES);
    all.into_iter()
        .flat_map(Node::descendants)
        .filter(|other| {
            other.kind() == Kind::Call && *other != call && other.name() == call.name() && is_alike(*other)
        })
        .take(MAX_NAMESAKES)
        .collect()
}
