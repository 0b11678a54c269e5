//! Says in plain words what a pattern changes.

use super::{Effect, Saving};
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Fragment, Kind, Node, Role, print, simple_name};
use crate::model::{Evidence, Obligation, TemplateShape};

/// Longer code in a title reads as a token dump.
const MAX_CODE_CHARS: usize = 70;

pub(crate) fn title(pattern: &Pattern, effect: Effect) -> String {
    let words = Words { pattern };
    let old = pattern.defect.first();
    let last_call = |side: &Fragment| {
        side.nodes().filter(|node| node.kind() == Kind::Call).last().map(|call| words.callee(call))
    };
    match (effect, &pattern.patch) {
        (Effect::Fulfills(Obligation::LongEnough), _) => {
            format!("{} can return fewer elements than are read", words.callee(old))
        }
        (Effect::Fulfills(Obligation::Found), _) => {
            format!("{} returns -1 when there is no match", words.callee(old))
        }
        (Effect::Fulfills(Obligation::Present), _) => {
            format!("{} can return an empty `Optional`", words.callee(old))
        }
        (Effect::Fulfills(Obligation::Closed), _) => {
            format!("{} opens a resource that is not always closed", words.callee(old))
        }
        (_, None) => format!("{} can return null", words.callee(old)),
        (Effect::Releases, Some(patch)) => {
            format!("Call {} in a `finally` block", last_call(patch).unwrap_or_default())
        }
        (Effect::KeepsCause, _) => format!("Pass the caught exception to {} as its cause", words.callee(old)),
        (Effect::NullSafe, _) => format!("Call {} on the constant", code(&format!("{}()", old.name()))),
        (_, Some(patch)) => words.replacement(patch),
    }
}

/// Why the change is worth making.
pub(crate) fn explain(pattern: &Pattern, effect: Effect, evidence: &Evidence) -> String {
    let Evidence { patched, left_alone, .. } = evidence;
    let usage = |what: &str| match *patched > evidence.places || evidence.by_analogy {
        true => format!(" {patched} of {} such places in this code base {what}.", patched + left_alone),
        false => String::new(),
    };
    let checked = || usage("check it");
    match effect {
        Effect::Fulfills(Obligation::NotNull) => format!("Using the result then throws a `NullPointerException`, so check it first.{}", checked()),
        Effect::Fulfills(Obligation::LongEnough) => format!("Reading past the end throws an `IndexOutOfBoundsException`, so check the size first.{}", checked()),
        Effect::Fulfills(Obligation::Found) => format!("As a position, -1 throws or gives the wrong part, so check it first.{}", checked()),
        Effect::Fulfills(Obligation::Present) => format!("`get()` then throws a `NoSuchElementException`, so check for a value first.{}", checked()),
        Effect::Fulfills(Obligation::Closed) => "It leaks unless every path closes it, including those that throw. A try-with-resources statement does that.".to_owned(),
        Effect::Releases => "If the code before it throws, it is never reached.".to_owned(),
        Effect::KeepsCause => "Without it, the stack trace of the original failure is lost.".to_owned(),
        Effect::Handles if pattern.rule.uses.iter().any(|caught| caught.contains("Interrupted")) => {
            "Catching it clears the thread's interrupt flag, so the callers never learn that they were asked to stop.".to_owned()
        }
        Effect::Handles => format!("Earlier fixes added this step where it was missing.{}", usage("have it")),
        Effect::NullSafe => "A null then compares as false, where it now throws a `NullPointerException`.".to_owned(),
        Effect::NamesDefault(default) => format!("Without it, the result depends on the default {default} of the machine."),
        Effect::LeavesDeprecated => "The old form is deprecated, and this is what earlier changes replaced it with.".to_owned(),
        Effect::Saves(Saving::Boxing) => "The value is needed as a primitive, so boxing it first is wasted work.".to_owned(),
        Effect::Saves(Saving::Lookup) => "The constant needs no lookup by name, which is slower and can fail at run time.".to_owned(),
        Effect::Saves(Saving::Object) => "It gives the same result without building a temporary object first.".to_owned(),
        Effect::Saves(Saving::Locking) => "No other thread can reach it, so locking on every call is wasted work.".to_owned(),
        Effect::Adopts => format!("One call does all of this, and earlier changes moved to it.{}", usage("use it")),
        Effect::Swaps => format!("This code base has been moving to the new form.{}", usage("use it")),
        Effect::ChangesLogic | Effect::Cosmetic => "Earlier fixes made this same change to code like this.".to_owned(),
    }
}

struct Words<'p> {
    pattern: &'p Pattern,
}

/// Backticks and line breaks would end the code span.
fn code(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'");
    match line.char_indices().nth(MAX_CODE_CHARS) {
        Some((end, _)) => format!("`{}…`", &line[..end]),
        None => format!("`{line}`"),
    }
}

impl Words<'_> {
    fn type_of_hole(&self, node: Node<'_>) -> Option<&str> {
        let types = &self.pattern.rule.holes.get(hole_of(node)?)?.types;
        types
            .first()
            .filter(|name| types.len() == 1 && *name != "java.lang.Object")
            .map(|name| simple_name(name))
    }

    /// `File.listFiles()` or `new FileReader()`.
    fn callee(&self, call: Node<'_>) -> String {
        let owner = call.child(Role::Object).and_then(|object| match hole_of(object) {
            Some(_) => self.type_of_hole(object),
            None => Some(object.text()).filter(|_| matches!(object.kind(), Kind::Name | Kind::FieldAccess)),
        });
        code(&match (call.kind(), owner) {
            (Kind::New, _) => format!("new {}()", call.callee_name()),
            (_, Some(owner)) => format!("{owner}.{}()", call.name()),
            (_, None) => format!("{}()", call.name()),
        })
    }

    /// Code with each receiver named after its type, and letters for the other holes.
    fn sketch(&self, nodes: &[Node<'_>]) -> String {
        code(&print(nodes, &mut |node| {
            let hole = hole_of(node)?;
            let receives =
                self.pattern.defect.leaves().any(|leaf| leaf.text() == hole && leaf.receiver_of().is_some());
            Some(match (node.kind(), self.type_of_hole(node).filter(|_| receives)) {
                (Kind::TypeArguments, _) => "<>".to_owned(),
                (Kind::TypeName, _) => "T".to_owned(),
                (_, Some("Class")) => "type".to_owned(),
                (_, Some("CharSequence")) => "text".to_owned(),
                (_, Some("Appendable")) => "builder".to_owned(),
                (_, Some(name)) if name.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
                    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
                    let lowered =
                        if capitals <= 1 || capitals == name.len() { capitals } else { capitals - 1 };
                    name[..lowered].to_lowercase() + &name[lowered..]
                }
                _ => char::from(
                    b'a' + (hole.trim_start_matches('$').parse::<u8>().unwrap_or(1).saturating_sub(1)) % 26,
                )
                .to_string(),
            })
        }))
    }

    fn replacement(&self, patch: &Fragment) -> String {
        let pattern = self.pattern;
        let (old, new) = (pattern.defect.first(), patch.first());
        let (added, removed) = (pattern.added_calls(), pattern.removed_calls());
        if old.kind() == Kind::Catch {
            let caught =
                old.descendants().find(|node| node.kind() == Kind::CatchTypes).map_or("", Node::text);
            let statement =
                new.child(Role::Body).and_then(|body| body.parts().find(|part| hole_of(*part).is_none()));
            return format!(
                "Call {} when catching {}",
                self.sketch(&Vec::from_iter(statement.and_then(|each| each.parts().next()))),
                code(caught)
            );
        }
        if pattern.shape() == TemplateShape::Guard {
            let added = new
                .parts()
                .find(|operand| operand.hash() != old.hash())
                .filter(|_| new.kind() == Kind::Binary);
            let condition = new.child(Role::Condition).or(added).unwrap_or(new).without_parentheses();
            return format!(
                "Check {} before {}",
                self.sketch(&[condition]),
                self.sketch(&pattern.defect.roots())
            );
        }
        if old.kind().is_invocation()
            && old.kind() == new.kind()
            && removed.is_empty()
            && old.callee_name() == new.callee_name()
        {
            let extra: Vec<Node<'_>> = new
                .arguments()
                .filter(|argument| old.arguments().all(|kept| kept.hash() != argument.hash()))
                .collect();
            if let ([extra], true) = (&extra[..], new.arguments().count() > old.arguments().count()) {
                return format!("Pass {} to {}", self.sketch(&[*extra]), self.callee(old));
            }
        }
        // A constant in the defect is part of what is wrong, as in `set(null)`.
        let is_particular =
            old.is_expression() && old.descendants().any(|node| node.is_expression() && node.is_constant());
        match (&added[..], &removed[..]) {
            ([new], [old]) if !is_particular => {
                format!("Use {} instead of {}", self.callee(*new), self.callee(*old))
            }
            ([new], _) if !old.is_expression() => format!("Use {} for these steps", self.callee(*new)),
            _ => format!(
                "Use {} instead of {}",
                self.sketch(&patch.roots()),
                self.sketch(&pattern.defect.roots())
            ),
        }
    }
}
