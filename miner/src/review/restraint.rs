//! Reasons to say nothing about code that does match, which need the whole file or the change.

use super::file::{Hit, Hits};
use crate::detect::{Effect, Judgement, Setting, judge};
use crate::java::pattern::matcher::Side;
use crate::java::{self, Node, Role, Unit, words};
use crate::model::{Evidence, Rule};

/// This many places in one file are a style, and not a slip.
const THROUGHOUT: usize = 4;

/// With this many unchecked lookups standing, some lookups are evidently known to be safe.
const TOLERATED: usize = 3;

impl<'t> Hits<'_, 't> {
    /// Whether what the template rests on does not hold for this call.
    pub(super) fn lacks_grounds(&self, hit: &Hit<'t>) -> bool {
        let template = self.reviewer.template(hit.template);
        let call = hit.found.nodes[0];
        let Some(callee) =
            self.unit.callee(call).filter(|_| template.rule().is_some_and(Rule::is_about_null))
        else {
            return false;
        };
        // A key that was put stays, unless something takes it out again.
        let only_grows = || {
            call.child(Role::Object)
                .and_then(|object| object.leaves().last())
                .is_none_or(|name| !self.removes_from(name.text()))
        };
        // No fix says that this lookup misses, and whoever spells its key out knows the schema.
        let is_by_known_key = call.arguments().next().is_some() && call.arguments().all(Node::is_constant);
        let is_tolerated = template.evidence.left_alone >= TOLERATED && !template.overrules_counts();
        template.evidence.nullable && !callee.marks.nullable
            || template.evidence.by_analogy && is_by_known_key
            || callee.is_generic && is_tolerated && only_grows()
    }

    fn removes_from(&self, container: &str) -> bool {
        let tokens = Vec::from_iter(words(self.text()));
        tokens.windows(3).any(|call| {
            call[0] == container
                && call[1] == "."
                && ["remove", "clear", "poll"].iter().any(|verb| call[2].starts_with(verb))
        })
    }

    /// Whether a finding goes against a preference that this file plainly does not share: it uses
    /// the old form throughout, had it already, or had the new form in this very method.
    pub(super) fn is_authors_choice(&self, hit: &Hit<'t>, earlier: &str) -> bool {
        let (template, pattern) =
            (self.reviewer.template(hit.template), self.reviewer.index.pattern(hit.template));
        if pattern.effect() == Effect::NamesDefault(Setting::Locale) {
            // Keys that are folded here and looked up there must be folded alike.
            let call = format!(".{}()", hit.found.nodes[0].name());
            let in_change = self.all.iter().filter(|other| other.template == hit.template).count();
            return earlier.contains(&call) && self.text().matches(&call).count() > in_change;
        }
        if !template.is_preference() || template.overrules_counts() {
            return false;
        }
        // Where much of the code does without a helper, it is not worth an import.
        let Evidence { patched, left_alone, .. } = template.evidence;
        if left_alone * 9 > patched
            && pattern
                .rule
                .imports
                .iter()
                .any(|class| !class.starts_with("java.") && !self.text().contains(class.as_str()))
        {
            return true;
        }
        // Concatenations of each length are separate templates, but one style.
        let call = hit.found.nodes[0];
        let places = match call.arguments().any(|argument| argument.operator() == "+") {
            true => self
                .text()
                .lines()
                .filter(|line| line.contains(call.callee_name()) && line.contains(" + "))
                .count(),
            false => self.all.iter().filter(|other| other.template == hit.template).count(),
        };
        if places >= THROUGHOUT {
            return true;
        }
        let tree = java::parse_file(earlier.to_owned(), |_| true);
        let unit = Unit::new(&tree, self.project);
        let method = call.member().map(Node::name);
        // Spelling a test out is an oversight each time, and no style.
        let can_be_style = !pattern.replaces_an_idiom();
        let matches = self.reviewer.index.matches(&unit, |position, _| position == hit.template);
        matches.into_iter().any(|(_, side, found)| match side {
            Side::Defect => can_be_style && matches!(judge(&unit, pattern, &found), Judgement::Defect(_)),
            Side::Patch => {
                found.nodes[0].member().map(Node::name) == method
                    && !self.text().contains(&earlier[found.range()])
            }
        })
    }
}
