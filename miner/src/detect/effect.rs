//! What a patch does to the meaning of code, told from the structure of the edit.
//!
//! History shows that people made an edit, but not whether it would be right elsewhere. Passing a
//! cause along is right wherever it applies, while turning `<` into `<=` was right just there. The
//! effect sets how much evidence vetting asks for, and lets a comment say why.

use crate::java::pattern::{Pattern, hole_of};
use crate::java::{Fragment, Kind, Node, Role, Type};
use crate::model::{Form, Obligation, PatchType, TemplateShape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Looks after the result of a call.
    Fulfills(Obligation),
    /// Moves a release into `finally`.
    Releases,
    /// Passes a caught exception on.
    KeepsCause,
    /// Adds a step to each `catch` of one exception.
    Handles,
    /// Compares from the side that cannot be null.
    NullSafe,
    /// States the charset, locale or time zone.
    NamesDefault(&'static str),
    /// Replaces what is deprecated.
    LeavesDeprecated,
    /// Gets the same from the JDK with fewer objects, or without a lookup by name.
    Saves(Saving),
    /// Leaves several steps to one helper.
    Adopts,
    /// Gives the same inputs to another API. Both may have their uses.
    Swaps,
    /// Computes something else, so it was probably a decision about one place.
    ChangesLogic,
    /// Says the same in other words.
    Cosmetic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Saving {
    Boxing,
    Lookup,
    Locking,
    Object,
}

/// What the JDK takes from the machine unless it is told, by a part of the class's name.
const AMBIENT_DEFAULTS: [(&str, &str); 3] =
    [("Charset", "charset"), ("Locale", "locale"), ("Zone", "time zone")];

/// The JDK's first collections and buffer, which lock on every call.
const SYNCHRONIZED: [&str; 4] =
    ["java.lang.StringBuffer", "java.util.Vector", "java.util.Hashtable", "java.util.Stack"];

impl Effect {
    /// `is_deprecated`: the defect uses something deprecated, and the patch does not.
    pub fn of(pattern: &Pattern, is_deprecated: bool) -> Self {
        match &pattern.patch {
            Some(patch) => {
                Edit { pattern, patch, old: pattern.defect.first(), new: patch.first() }.effect(is_deprecated)
            }
            None => Self::Fulfills(pattern.rule.result_must_be.unwrap_or(Obligation::NotNull)),
        }
    }

    /// The edit does no harm wherever its rule matches, whoever wrote the code.
    pub fn is_right_anywhere(self) -> bool {
        !matches!(self, Self::Adopts | Self::Swaps | Self::ChangesLogic | Self::Cosmetic | Self::Fulfills(_))
    }

    /// `None` where only the commits can tell.
    pub fn patch_type(self) -> Option<PatchType> {
        match self {
            Self::Fulfills(_) | Self::Releases | Self::NamesDefault(_) => Some(PatchType::Bug),
            Self::KeepsCause | Self::Handles | Self::NullSafe => Some(PatchType::Reliability),
            Self::Saves(_) => Some(PatchType::Performance),
            Self::LeavesDeprecated | Self::Cosmetic => Some(PatchType::Maintenance),
            Self::Adopts | Self::Swaps | Self::ChangesLogic => None,
        }
    }
}

struct Edit<'p> {
    pattern: &'p Pattern,
    patch: &'p Fragment,
    old: Node<'p>,
    new: Node<'p>,
}

fn count(side: &Fragment, wanted: impl Fn(Node<'_>) -> bool) -> usize {
    side.nodes().filter(|node| wanted(*node)).count()
}

/// How much a reader must follow: calls, operators, constants and statements.
fn steps(side: &Fragment) -> usize {
    count(side, |node| {
        node.kind().is_invocation()
            || node.kind().is_statement()
            || node.kind() == Kind::Binary
            || node.is_expression() && node.is_constant()
    })
}

impl<'p> Edit<'p> {
    fn effect(&self, is_deprecated: bool) -> Effect {
        let pattern = self.pattern;
        // A helper in place of `a != null` tests more than that.
        let is_one_comparison =
            matches!(self.old.operator(), "==" | "!=") && pattern.removed_calls().is_empty();
        if self.old.kind() == Kind::Catch {
            // A step with arguments or of the organization's own says something about one place.
            let is_general = self.pattern.is_about_jdk()
                && self.patch.nodes().all(|node| node.passed_to().is_none() || node.kind() == Kind::Token);
            if is_general { Effect::Handles } else { Effect::ChangesLogic }
        } else if pattern.spans_statements()
            && pattern.shape() == TemplateShape::Wrap
            && count(self.patch, |node| node.kind() == Kind::Finally) > 0
        {
            Effect::Releases
        } else if is_deprecated && (hole_of(self.new).is_none() || self.old.kind() == Kind::New) {
            Effect::LeavesDeprecated
        } else if self.drops_input() || pattern.shape() != TemplateShape::Rewrite {
            Effect::ChangesLogic
        } else if let Some(effect) = self.same_call() {
            effect
        } else if self.is_cosmetic() {
            Effect::Cosmetic
        } else if let Some(saving) = self.saving() {
            Effect::Saves(saving)
        } else if pattern.added_calls().is_empty()
            || self.changes_values()
            || self.old.operator() == "+"
            || self.drops_flag()
        {
            // Two texts joined by a separator need not be the two that a helper is about.
            Effect::ChangesLogic
        } else if steps(self.patch) < steps(&pattern.defect) && !is_one_comparison {
            Effect::Adopts
        } else if pattern.removed_calls().is_empty() {
            Effect::ChangesLogic
        } else {
            Effect::Swaps
        }
    }

    fn is_form(&self, node: Node<'_>, form: Form) -> bool {
        hole_of(node)
            .and_then(|hole| self.pattern.rule.holes.get(hole))
            .is_some_and(|hole| hole.is == Some(form))
    }

    /// The defect takes in a value that the patch ignores.
    fn drops_input(&self) -> bool {
        let defect = &self.pattern.defect;
        let is_declared =
            |hole: Node<'_>| defect.leaves().any(|name| name.hash() == hole.hash() && !name.is_expression());
        let inputs = defect
            .leaves()
            .filter(|leaf| hole_of(*leaf).is_some() && leaf.is_expression() && !is_declared(*leaf));
        inputs.into_iter().any(|input| self.patch.leaves().all(|leaf| leaf.hash() != input.hash()))
    }

    fn drops_flag(&self) -> bool {
        let flags = |side| count(side, |node| node.kind() == Kind::Boolean && node.passed_to().is_some());
        flags(self.patch) < flags(&self.pattern.defect)
    }

    /// The patch brings a constant of its own, or changes an operator.
    fn changes_values(&self) -> bool {
        let is_value = |node: &Node<'_>| {
            node.is_expression() && node.is_constant() || node.role() == Role::Operator && node.text() != "!"
        };
        self.patch
            .nodes()
            .filter(is_value)
            .any(|value| self.pattern.defect.nodes().all(|other| other.hash() != value.hash()))
    }

    /// Edits that keep one call, and change what it is given.
    fn same_call(&self) -> Option<Effect> {
        let (old, new) = (self.old, self.new);
        if !old.kind().is_invocation() || old.kind() != new.kind() || old.callee_name() != new.callee_name() {
            return None;
        }
        let (was, now) = (Vec::from_iter(old.arguments()), Vec::from_iter(new.arguments()));
        let receiver = |call: Node<'p>| call.child(Role::Object);
        if let ([argument], [_], Some(object)) = (&was[..], &now[..], receiver(new)) {
            let is_constant = object.is_constant()
                || self.is_form(object, Form::Constant)
                || self.is_form(object, Form::Literal);
            if old.name().starts_with("equals") && argument.hash() == object.hash() && is_constant {
                return Some(Effect::NullSafe);
            }
        }
        let added: Vec<Node<'p>> = now
            .iter()
            .copied()
            .filter(|argument| was.iter().all(|kept| kept.hash() != argument.hash()))
            .collect();
        let [added] = added[..] else { return None };
        if receiver(old).map(Node::hash) != receiver(new).map(Node::hash) {
            return None;
        }
        let class = added.child(Role::Object).map_or("", Node::text);
        let ambient = AMBIENT_DEFAULTS
            .iter()
            .find(|(part, _)| class.contains(part) && added.is_constant() && self.pattern.is_about_jdk());
        match (now.len().checked_sub(was.len())?, ambient) {
            (1, _) if old.kind() == Kind::New && self.is_form(added, Form::Caught) => {
                Some(Effect::KeepsCause)
            }
            (1, Some((_, default))) => Some(Effect::NamesDefault(default)),
            _ => None,
        }
    }

    fn saving(&self) -> Option<Saving> {
        let (pattern, defect) = (self.pattern, &self.pattern.defect);
        // Only a local variable is known to stay in one thread.
        let locks = |names: &[String]| names.iter().any(|name| SYNCHRONIZED.contains(&name.as_str()));
        if self.pattern.is_about_jdk()
            && self.old.kind() == Kind::Local
            && locks(&pattern.rule.uses)
            && !locks(&pattern.rule.imports)
        {
            return Some(Saving::Locking);
        }
        if !self.pattern.is_about_jdk() || !self.old.kind().is_invocation() {
            return None;
        }
        let is_string = |node: Node<'_>| node.kind() == Kind::String;
        let is_named = |node: Node<'_>| node.kind() == Kind::FieldAccess && node.is_constant();
        let allocates = |node: Node<'_>| {
            matches!(node.kind(), Kind::New | Kind::NewArray)
                || node.kind() == Kind::Binary && node.operator() == "+"
        };
        let is_primitive = pattern
            .rule
            .new_type
            .as_deref() // `Boolean.valueOf` has only two objects to return.
            .is_some_and(|name| name != "boolean" && Type::from_erased(name).is_primitive());
        if count(defect, is_string) == 1
            && count(self.patch, is_string) == 0
            && count(self.patch, is_named) == 1
        {
            Some(Saving::Lookup)
        } else if is_primitive
            && self.new.kind() == Kind::Call
            && pattern.rule.uses == pattern.rule.imports
            && self.old.name() == "valueOf"
        {
            Some(Saving::Boxing)
        } else {
            let is_leaner =
                count(self.patch, allocates) < count(defect, allocates) && self.new.kind() == Kind::Call;
            (is_leaner && pattern.removed_calls().is_empty() && !self.changes_values())
                .then_some(Saving::Object)
        }
    }

    /// The same calls with other punctuation, qualifiers, variables or spelling of constants; or
    /// one way to ask about size or content for another.
    fn is_cosmetic(&self) -> bool {
        fn names(side: &Fragment) -> Vec<&str> {
            let is_conversion =
                |name: &&str| name.ends_with("Value") || matches!(*name, "toString" | "valueOf");
            side.nodes()
                .filter(|node| node.kind().is_invocation())
                .map(Node::callee_name)
                .filter(|name| !is_conversion(name))
                .collect()
        }
        let (was, now) = (names(&self.pattern.defect), names(self.patch));
        let is_query = |name: &&str| {
            matches!(*name, "size" | "length" | "indexOf" | "equals" | "contains" | "hasLength")
                || name.contains("Empty")
        };
        let is_boolean_unboxing =
            self.pattern.rule.new_type.as_deref() == Some("boolean") && self.old.name() == "valueOf";
        let is_idiom = self.old.is_expression()
            && self.pattern.rule.imports.is_empty()
            && self.pattern.rule.uses.is_empty()
            && !was.is_empty()
            && !self.pattern.added_calls().is_empty()
            && was.iter().chain(&now).all(is_query);
        let operators = |side: &'p Fragment| {
            Vec::from_iter(side.nodes().filter(|node| node.role() == Role::Operator).map(Node::text))
        };
        let constants = |side: &Fragment| count(side, |node| node.is_expression() && node.is_constant());
        let holes = |side: &'p Fragment| {
            Vec::from_iter(side.leaves().filter(|leaf| leaf.is_expression()).filter_map(hole_of))
        };
        let is_respelled =
            constants(&self.pattern.defect) == constants(self.patch) && self.only_respells_constants();
        let is_same = was == now
            && is_respelled
            && self.calls_same_classes()
            && operators(&self.pattern.defect) == operators(self.patch)
            && (!self.old.is_expression() || holes(&self.pattern.defect) == holes(self.patch));
        is_idiom || is_boolean_unboxing || is_same
    }

    /// No call moved from one class to another. Adding or dropping a qualifier is no move.
    fn calls_same_classes(&self) -> bool {
        let is_qualified = |call: &Node<'_>| call.child(Role::Object).is_some();
        !self.pattern.added_calls().iter().any(is_qualified)
            || !self.pattern.removed_calls().iter().any(is_qualified)
    }

    /// A literal got one of the organization's names or other quotes, or a name another qualifier.
    fn only_respells_constants(&self) -> bool {
        let constants =
            |side: &'p Fragment| side.nodes().filter(|node| node.is_expression() && node.is_constant());
        let bare = |node: Node<'p>| node.leaves().last().map_or("", Node::text).trim_matches(['"', '\'']);
        constants(&self.pattern.defect).zip(constants(self.patch)).all(|(was, now)| {
            bare(was) == bare(now)
                || was.kind().is_literal() && !now.kind().is_literal() && !self.pattern.is_about_jdk()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rule;

    #[track_caller]
    fn check(effect: Effect, defect: &str, patch: &str, rest: &str) {
        let rule: Rule =
            toml::from_str(&format!("defect = '''{defect}'''\npatch = '''{patch}'''\n{rest}")).unwrap();
        assert_eq!(Effect::of(&Pattern::try_from(rule).unwrap(), false), effect, "{defect} to {patch}");
    }

    #[test]
    fn repairs_are_told_by_their_structure() {
        check(Effect::NullSafe, "$1.equals($2)", "$2.equals($1)", "holes.'$2'.is = 'constant'");
        check(Effect::KeepsCause, "new Oops($1)", "new Oops($1, $2)", "holes.'$2'.is = 'caught'");
        check(Effect::NamesDefault("locale"), "$1.toUpperCase()", "$1.toUpperCase(Locale.ROOT)", "");
        check(
            Effect::Saves(Saving::Lookup),
            "$1.getBytes(\"UTF-8\")",
            "$1.getBytes(StandardCharsets.UTF_8)",
            "",
        );
        check(Effect::Saves(Saving::Boxing), "Long.valueOf($1)", "Long.parseLong($1)", "new_type = 'long'");
        check(Effect::Saves(Saving::Object), "$1.append($2 + $3)", "$1.append($2).append($3)", "");
        check(Effect::Swaps, "Json.write($1)", "Codec.encode($1)", "");
        check(Effect::Swaps, "Json.write($1)", "Codec.write($1)", "");
        check(Effect::Adopts, "$1 == null || $1.isEmpty()", "Lists.isEmpty($1)", "imports = ['shop.Lists']");
    }

    #[test]
    fn a_helper_names_an_idiom_only_if_it_asks_the_same() {
        let is_idiom = |defect: &str, patch: &str| {
            let rule = Rule {
                defect: defect.into(),
                patch: patch.into(),
                imports: vec!["shop.Texts".into()],
                ..Rule::default()
            };
            Pattern::try_from(rule).unwrap().names_an_idiom(Effect::Adopts)
        };
        assert!(is_idiom("$1 == null || $1.isEmpty()", "Texts.isEmpty($1)"));
        assert!(is_idiom("$1 == null || $1.trim().isEmpty()", "!Texts.hasText($1)"));
        assert!(!is_idiom("$1 == null || $1.trim().isEmpty()", "Texts.isNotBlank($1)"));
        assert!(!is_idiom("$1 == null || $1.isEmpty()", "Texts.isBlank($1)"));
    }

    #[test]
    fn other_words_for_the_same_are_cosmetic() {
        for (defect, patch) in [
            ("(String) $1.next()", "$1.next()"),
            ("$1.size() == 0", "$1.isEmpty()"),
            ("Mocks.mock($1)", "mock($1)"),
            ("$1.intValue()", "$1"),
            ("$1.append(\",\")", "$1.append(',')"),
            ("$1.param(\"id\")", "$1.param(Keys.ID)"),
            ("$1.map($2 -> $3)", "$1.map(($2) -> $3)"),
        ] {
            let imports = if patch.contains("Keys") { "imports = ['shop.Keys']" } else { "" };
            check(Effect::Cosmetic, defect, patch, imports);
        }
    }

    #[test]
    fn other_values_and_conditions_are_local_logic() {
        for (defect, patch) in [
            ("$1 < $2", "$1 <= $2"),
            ("$1 != null", "Lists.isNotEmpty($1)"),
            ("$1.await(100)", "$1.await(500)"),
            ("$1.f($2, $3)", "$1.g($2)"),
            ("$1.get($2)", "$1.getOrDefault($2, 0)"),
            ("$1.name()", "$1.name().trim()"),
            ("$1.covers($2)", "$2.covers($1)"),
            ("$1.close();", "if ($1 != null) { $1.close(); }"),
        ] {
            check(Effect::ChangesLogic, defect, patch, "");
        }
    }
}
