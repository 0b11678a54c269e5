//! Says in plain words what a pattern changes.

use super::{Form, Pattern, TemplateShape, hole_of};
use crate::java::flow::Care;
use crate::java::{Fragment, Kind, Node, Role, print, simple_name};

/// Longer code in a title reads as a token dump.
const MAX_CODE_CHARS: usize = 70;

pub(crate) struct Description {
    pub title: String,
    /// What goes wrong without the patch, where the edit alone tells.
    pub consequence: Option<String>,
}

pub(crate) fn describe(pattern: &Pattern) -> Description {
    let words = Words { pattern };
    let Some(patch) = &pattern.patch else { return words.care() };
    let (title, consequence) = words
        .known_repair(patch)
        .map_or_else(|| (words.replacement(patch), None), |(title, why)| (title, Some(why)));
    Description { title, consequence }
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

    /// Code with each hole named after its type.
    fn sketch(&self, nodes: &[Node<'_>]) -> String {
        code(&print(nodes, &mut |node| {
            hole_of(node)?;
            let name = self.type_of_hole(node).filter(|name| {
                name.starts_with(char::is_uppercase) && name.is_ascii() && !name.ends_with(']')
            });
            Some(match name {
                _ if node.kind() == Kind::TypeArguments => "<>".to_owned(),
                _ if node.kind() == Kind::TypeName => "T".to_owned(),
                Some(name) => {
                    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
                    let lowered =
                        if capitals == 1 || capitals == name.len() { capitals } else { capitals - 1 };
                    name[..lowered].to_lowercase() + &name[lowered..]
                }
                None => "…".to_owned(),
            })
        }))
    }

    fn care(&self) -> Description {
        let call = self.callee(self.pattern.defect.first());
        let (title, consequence) = match self.pattern.rule.result_must_be {
            Some(Care::LongEnough) => (
                format!("{call} can return fewer elements than are read"),
                "Reading past the end throws an `IndexOutOfBoundsException`, so check the size first.",
            ),
            Some(Care::Found) => (
                format!("{call} returns -1 when there is no match"),
                "Using -1 as a position throws an `IndexOutOfBoundsException`, so check it first.",
            ),
            Some(Care::Present) => (
                format!("{call} can return an empty `Optional`"),
                "`get()` then throws a `NoSuchElementException`, so check for a value first.",
            ),
            Some(Care::Closed) => (
                format!("{call} opens a resource that is not always closed"),
                "It leaks unless every path closes it, including those that throw. A try-with-resources statement does that.",
            ),
            Some(Care::NotNull) | None => (
                format!("{call} can return null"),
                "Using the result then throws a `NullPointerException`, so check it first.",
            ),
        };
        Description { title, consequence: Some(consequence.to_owned()) }
    }

    /// Edits whose structure gives their purpose away.
    fn known_repair(&self, patch: &Fragment) -> Option<(String, String)> {
        let (old, new) = (self.pattern.defect.first(), patch.first());
        if let Some(cleanup) = patch
            .nodes()
            .find(|node| node.kind() == Kind::Finally)
            .filter(|_| self.pattern.shape() == TemplateShape::Wrap)
        {
            let call = self.callee(cleanup.descendants().find(|node| node.kind() == Kind::Call)?);
            return Some((
                format!("Call {call} in a `finally` block"),
                format!("If the code before it throws, {call} is never reached."),
            ));
        }
        let passes = |form: Form| {
            patch.leaves().any(|leaf| {
                self.pattern.rule.holes.get(leaf.text()).is_some_and(|hole| hole.is == Some(form))
            })
        };
        if passes(Form::Caught) {
            return Some((
                "Pass the caught exception on as the cause".to_owned(),
                "Without it, the stack trace of the original failure is lost.".to_owned(),
            ));
        }
        let receiver = |call: Node<'_>| call.child(Role::Object).map(Node::hash);
        let is_swap = old.name() == new.name()
            && old.name().starts_with("equals")
            && receiver(new) == old.arguments().next().map(Node::hash);
        if is_swap
            && (passes(Form::Constant)
                || passes(Form::Literal)
                || new.child(Role::Object).is_some_and(Node::is_constant))
        {
            let title = format!("Call {} on the constant", code(&format!("{}()", old.name())));
            return Some((
                title,
                "The comparison is then false for null, where it now throws a `NullPointerException`."
                    .to_owned(),
            ));
        }
        None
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
            let condition =
                new.child(Role::Condition).or(new.child(Role::Left)).unwrap_or(new).without_parentheses();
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
        match (&added[..], &removed[..]) {
            ([new], [old]) => format!("Use {} instead of {}", self.callee(*new), self.callee(*old)),
            ([new], _) if !old.is_expression() => format!("Use {} for these steps", self.callee(*new)),
            _ => format!(
                "Use {} instead of {}",
                self.sketch(&patch.roots()),
                self.sketch(&pattern.defect.roots())
            ),
        }
    }
}
