//! The pieces from which each kind of rewrite builds its title and its explanation.

use crate::java::pattern::rewrite::{Splice, apply};
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Fragment, Kind, Node, Role, print, simple_name, spans};
use crate::model::{Evidence, TemplateShape, is_hole};

/// Longer code in a title reads as a token dump.
const MAX_CODE_CHARS: usize = 70;

/// A sentence such as " 8 of 12 such places in this code base check it." It is empty if the only
/// places with the patch are the fixes themselves.
pub(super) fn how_many(evidence: &Evidence, do_so: &str) -> String {
    let Evidence { patched, left_alone, .. } = evidence;
    match *patched > evidence.places || evidence.by_analogy {
        true => format!(" {patched} of {} such places in this code base {do_so}.", patched + left_alone),
        false => String::new(),
    }
}

/// Puts the code of a pattern into words.
pub(crate) struct Words<'p> {
    pub pattern: &'p Pattern,
}

/// Backticks and line breaks would end the code span.
pub(super) fn code(text: &str) -> String {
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
    pub fn callee(&self, call: Node<'_>) -> String {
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

    /// The call that the defect makes.
    pub fn defect_callee(&self) -> String {
        self.callee(self.pattern.defect.first())
    }

    /// Code with each receiver named after its type, and letters for the other holes.
    pub fn sketch(&self, nodes: &[Node<'_>]) -> String {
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

    /// An annotation or a declaration as its rule spells it, with dots for the holes.
    pub fn outline(written: &str) -> String {
        let holes = spans(written).filter(|word| is_hole(&written[word.clone()]));
        let dots = holes.map(|range| Splice { range, text: "…".to_owned() });
        code(apply(written, dots.collect()).trim_end_matches([';', '{', '}', ' ', '\n']))
    }

    /// A title such as "Use `a` instead of `b`".
    pub fn replacement(&self, patch: &Fragment) -> String {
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
        let assigned = new.parts().next().filter(|only| only.kind() == Kind::Assignment);
        if let Some(call) = old.parts().next().filter(|call| call.is_statement_expression())
            && assigned
                .and_then(|store| store.child(Role::Right))
                .is_some_and(|value| value.hash() == call.hash())
        {
            return format!("Assign the result of {}", self.callee(call));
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
