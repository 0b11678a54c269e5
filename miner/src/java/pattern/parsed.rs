//! A rule that has been parsed and found sound.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::declaration;
use crate::java::{Fragment, Kind, Node, words};
use crate::model::{
    Derived, Obligation, Order, PathPattern, Rule, TemplateShape, is_declaration, is_hole, is_list_hole,
};

/// A mined side has at most 80 tokens, but one can be a long string.
const MAX_SIDE_BYTES: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unsound {
    #[error("the {0} is not a Java expression, statements or a catch clause")]
    NotJava(&'static str),
    #[error("the defect and the patch have up to 64 KiB each")]
    TooLarge,
    #[error("the defect is nothing but holes, so it would match everything")]
    OnlyHoles,
    #[error("the defect starts with a list of statements, so it has no beginning")]
    StartsWithList,
    #[error("the patch uses {0}, which the defect does not bind")]
    UnboundHole(String),
    #[error("there is a restriction on {0}, but no such hole")]
    UnknownHole(String),
    #[error("the patch must be an expression if the defect is, and not otherwise")]
    Mismatch,
    #[error("the patch is the same as the defect")]
    NoChange,
    #[error("`result_must_be` needs a defect that is one call, and no patch")]
    NotACall,
    #[error("`needs_{}` is not one Java call or assignment", .0.word())]
    NeedsNoCall(Order),
    #[error(
        "a rule that needs a call must be about an expression or statements, and has no `result_must_be`"
    )]
    CannotNeed,
    #[error("`except_in` takes path patterns; {0}")]
    BadPath(String),
    #[error("the {0} is not an annotation, or one field, method or class without its body")]
    NotADeclaration(&'static str),
    #[error("the patch of a declaration may change only its annotations and modifiers")]
    ChangesDeclaration,
}

#[derive(Deserialize)]
#[serde(try_from = "Rule")]
pub(crate) struct Pattern {
    pub rule: Rule,
    pub defect: Arc<Fragment>,
    /// `None` in a ban, and where the rule states an obligation or a need instead.
    pub patch: Option<Arc<Fragment>>,
    /// The calls that must run before the defect or after it.
    pub needs: Vec<(Order, Fragment)>,
    /// The defect is an annotation, or a field, method or class.
    pub is_declaration: bool,
    pub exceptions: Vec<PathPattern>,
    /// What `detect` has found the effect of the patch to be.
    pub effect: Derived,
}

impl Serialize for Pattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rule.serialize(serializer)
    }
}

impl TryFrom<Rule> for Pattern {
    type Error = Unsound;

    fn try_from(rule: Rule) -> Result<Self, Unsound> {
        Self::new(rule, |code| Fragment::parse(code).map(Arc::new))
    }
}

impl Pattern {
    /// Spares parsing the sides that the rule shares with this one.
    pub fn with_rule(&self, rule: Rule) -> Result<Self, Unsound> {
        let known = [(&self.rule.defect, Some(&self.defect)), (&self.rule.patch, self.patch.as_ref())];
        Self::new(rule, |code| {
            known
                .iter()
                .find_map(|(same, side)| side.filter(|_| *same == code).cloned())
                .or_else(|| Fragment::parse(code).map(Arc::new))
        })
    }

    fn new(rule: Rule, parse: impl Fn(&str) -> Option<Arc<Fragment>>) -> Result<Self, Unsound> {
        if rule.code().iter().any(|code| code.len() > MAX_SIDE_BYTES) {
            return Err(Unsound::TooLarge);
        }
        let has_patch = !rule.patch.trim().is_empty();
        let as_code = || {
            let defect = parse(&rule.defect).ok_or(Unsound::NotJava("defect"))?;
            Ok((defect, has_patch.then(|| parse(&rule.patch).ok_or(Unsound::NotJava("patch"))).transpose()?))
        };
        let (is_declaration, (defect, patch)) = match is_declaration(&rule.defect)
            .then(|| declaration::sides(&rule))
        {
            Some(Ok(sides)) => (true, sides),
            // A local variable can have an annotation too.
            Some(Err(unsound)) => {
                (false, as_code().ok().filter(|_| has_patch && rule.defect.starts_with('@')).ok_or(unsound)?)
            }
            None => (false, as_code()?),
        };
        if hole_of(defect.first()).is_some_and(is_list_hole) {
            return Err(Unsound::StartsWithList);
        }
        if defect.leaves().all(|leaf| is_hole(leaf.text()) || leaf.text() == ";") {
            return Err(Unsound::OnlyHoles);
        }
        if let Some(name) = rule.holes.keys().find(|name| !rule.code().iter().any(|code| has(code, name))) {
            return Err(Unsound::UnknownHole(name.clone()));
        }
        if rule.result_must_be.is_some() && (has_patch || !defect.first().kind().is_invocation()) {
            return Err(Unsound::NotACall);
        }
        let need = |(order, code): (Order, &str)| {
            let is_call = |call: &Fragment| {
                call.first().kind().is_invocation() || call.first().kind() == Kind::Assignment
            };
            Ok((
                order,
                Fragment::parse(code.trim_end_matches(';'))
                    .filter(is_call)
                    .ok_or(Unsound::NeedsNoCall(order))?,
            ))
        };
        let needs = rule.needs().map(need).collect::<Result<Vec<_>, _>>()?;
        let runs = !is_declaration && defect.first().kind() != Kind::Catch;
        if !needs.is_empty() && (!runs || rule.result_must_be.is_some()) {
            return Err(Unsound::CannotNeed);
        }
        patch.iter().try_for_each(|patch| check_patch(&rule, &defect, patch))?;
        let exceptions = rule.except_in.iter().map(|text| PathPattern::new(text).map_err(Unsound::BadPath));
        let exceptions = exceptions.collect::<Result<_, _>>()?;
        Ok(Self { effect: Derived::default(), rule, defect, patch, needs, is_declaration, exceptions })
    }

    /// The defect, the patch and the calls that it needs.
    pub fn sides(&self) -> impl Iterator<Item = &Fragment> {
        [&*self.defect]
            .into_iter()
            .chain(self.patch.as_deref())
            .chain(self.needs.iter().map(|(_, call)| call))
    }

    /// The entry of `except_in` that takes in a path.
    pub fn exception_for(&self, path: &str) -> Option<&str> {
        self.exceptions.iter().find(|pattern| pattern.matches(path)).map(|pattern| pattern.text.as_str())
    }

    /// A ban, a pair of calls or a declaration. It rewrites no call, so it is about its code however the
    /// class is spelled: in full, or not at all after a static import.
    pub fn is_convention(&self) -> bool {
        self.is_declaration || self.patch.is_none() && self.rule.result_must_be.is_none()
    }

    pub fn shape(&self) -> TemplateShape {
        let adds = |wanted: fn(Node<'_>) -> bool| {
            let count = |side: &Fragment| side.nodes().filter(|node| wanted(*node)).count();
            self.patch.as_ref().is_some_and(|patch| count(patch) > count(&self.defect))
        };
        match self.rule.result_must_be {
            Some(Obligation::Closed) => TemplateShape::Wrap,
            Some(_) => TemplateShape::Guard,
            None if adds(|node| matches!(node.kind(), Kind::Try | Kind::Synchronized)) => TemplateShape::Wrap,
            None if self.keeps_defect()
                && adds(|node| {
                    matches!(node.kind(), Kind::If | Kind::Ternary) || matches!(node.operator(), "&&" | "||")
                }) =>
            {
                TemplateShape::Guard
            }
            None => TemplateShape::Rewrite,
        }
    }

    /// The defect has any statements between its first and its last.
    pub fn spans_statements(&self) -> bool {
        self.defect.roots().into_iter().filter_map(hole_of).any(is_list_hole)
    }

    /// The defect is a call or `new` with no holes.
    pub fn is_bare_call(&self) -> bool {
        self.defect.first().kind().is_invocation() && !self.defect.leaves().any(|leaf| is_hole(leaf.text()))
    }

    /// Every class that it names or makes a call on is the JDK's.
    pub fn is_about_jdk(&self) -> bool {
        let receivers = self.defect.nodes().filter(|node| node.receiver_of().is_some()).filter_map(hole_of);
        let types = receivers.filter_map(|hole| self.rule.holes.get(hole)).flat_map(|hole| &hole.types);
        self.rule.uses.iter().chain(&self.rule.imports).chain(types).all(|name| name.starts_with("java."))
    }

    /// The patch only adds code around the defect.
    pub fn keeps_defect(&self) -> bool {
        let is_kept = |root: &Node<'_>| {
            self.patch.iter().flat_map(|patch| patch.nodes()).any(|node| node.hash() == root.hash())
        };
        self.defect.roots().iter().all(is_kept)
    }

    /// The calls and `new`s of the patch that the defect does not make, in source order.
    pub fn added_calls(&self) -> Vec<Node<'_>> {
        self.patch.as_ref().map(|patch| calls_only_in(patch, &self.defect)).unwrap_or_default()
    }

    pub fn removed_calls(&self) -> Vec<Node<'_>> {
        self.patch.as_ref().map(|patch| calls_only_in(&self.defect, patch)).unwrap_or_default()
    }
}

fn has(code: &str, hole: &str) -> bool {
    words(code).any(|word| word == hole)
}

fn check_patch(rule: &Rule, defect: &Fragment, patch: &Fragment) -> Result<(), Unsound> {
    let is_bound = |hole: &&str| {
        has(&rule.defect, hole) || rule.holes.get(*hole).is_some_and(|hole| hole.fills_itself())
    };
    if let Some(hole) = words(&rule.patch).filter(|word| is_hole(word)).find(|hole| !is_bound(hole)) {
        return Err(Unsound::UnboundHole(hole.to_owned()));
    }
    if defect.first().is_expression() != patch.first().is_expression() {
        return Err(Unsound::Mismatch);
    }
    if words(&rule.defect).eq(words(&rule.patch)) {
        return Err(Unsound::NoChange);
    }
    Ok(())
}

/// Any code that a rule can hold.
pub(crate) fn parse_side(code: &str) -> Option<Fragment> {
    is_declaration(code).then(|| declaration::parse(code)).flatten().or_else(|| Fragment::parse(code))
}

fn calls_only_in<'f>(side: &'f Fragment, other: &Fragment) -> Vec<Node<'f>> {
    fn identity(call: Node<'_>) -> (&str, Option<&str>) {
        let class = call
            .child(crate::java::Role::Object)
            .filter(|object| object.kind() == Kind::Name && !is_hole(object.text()));
        (call.callee_name(), class.map(Node::text))
    }
    let is_new = |call: &Node<'_>| {
        !other.nodes().any(|node| node.kind() == call.kind() && identity(node) == identity(*call))
    };
    side.nodes().filter(|node| node.kind().is_invocation()).filter(is_new).collect()
}

/// The hole that a pattern node stands for: `$1`, `<$1>`, `$$1` or `$$1;`.
pub(crate) fn hole_of(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::Name | Kind::TypeName => Some(node.text()).filter(|name| is_hole(name)),
        Kind::TypeArguments if node.parts().count() == 1 => node.parts().next().and_then(hole_of),
        Kind::ExpressionStatement => node.parts().next().and_then(hole_of).filter(|name| is_list_hole(name)),
        _ => None,
    }
}

/// A pattern's holes and other tokens, in order. Modifiers take no part in matching.
pub(crate) fn atoms(fragment: &Fragment) -> Vec<Node<'_>> {
    fn collect<'f>(node: Node<'f>, found: &mut Vec<Node<'f>>) {
        if node.kind() == Kind::Modifiers {
        } else if node.is_leaf() || hole_of(node).is_some() {
            found.push(node);
        } else {
            node.children().for_each(|child| collect(child, found));
        }
    }
    let mut found = Vec::new();
    fragment.roots().into_iter().for_each(|root| collect(root, &mut found));
    found
}
