//! Tries a draft on its examples, and on a sample of real code.

use crate::detect::{Judgement, judge};
use crate::java::pattern::matcher::{Index, Side};
use crate::java::{self, Kind, Node, Unit, source_text};
use crate::learn::teach::snippet::{self, Snippet};
use crate::learn::teach::{Draft, Example, names, refused};
use crate::model::{Error, PathPattern, Rule, TemplateSet, is_declaration};
use crate::repo::{Snapshot, is_own_java};
use crate::review::{Reviewer, Suggestion, apply_to_text};

/// Enough to tell a tenth from a half, and few enough to parse in a second.
const SAMPLED_FILES: usize = 400;

/// In fewer files than this, a common defect may be just that.
const MIN_MATCHED_FILES: usize = 20;

/// What the template says about some code, and the code with its suggestions applied.
struct Outcome {
    suggestions: Vec<Suggestion>,
    fixed: String,
}

/// The tokens of a file that an example is about. Its imports do not count, nor do the fields that
/// stand in for variables unless the rule is about declarations.
fn code(text: &str, rule: &Rule) -> Vec<String> {
    let tree = java::parse(text.to_owned());
    let is_code = |leaf: &Node<'_>| match is_declaration(&rule.defect) {
        true => leaf.ancestors().any(|outer| outer.kind() == Kind::Modifiers),
        false => leaf.member().is_some_and(|member| member.kind() != Kind::Field),
    };
    tree.root().leaves().filter(is_code).map(|leaf| leaf.text().to_owned()).collect()
}

impl Draft {
    /// Checks each example against the classes of `home`, and returns how those that fail do.
    /// It is an error if the rule itself is refused.
    pub fn test(&self, home: &Snapshot) -> Result<Vec<String>, Error> {
        self.template()?;
        let failure =
            |(number, example)| self.check(example, home).err().map(|how| format!("example {number}: {how}"));
        Ok((1..).zip(&self.examples).filter_map(failure).collect())
    }

    /// Refuses it if it would match too much of `sources` or nothing: if its defect is in over a third
    /// of their files, if a name could mean several classes, or if a hole's type does not exist.
    pub fn check_breadth(&self, sources: &[Snapshot]) -> Result<(), Error> {
        names::check(&self.rule, sources)?;
        let template = self.template()?;
        let index = Index::new(Vec::from_iter(template.pattern().cloned()), &[Side::Defect]);
        let (mut sampled, mut matched) = (0, 0);
        for source in sources {
            let mut files = source.java_files();
            files.retain(|(path, _)| is_own_java(path) && java::is_test_path(path) == self.rule.for_tests);
            let sample = files.iter().step_by((files.len() * sources.len()).div_ceil(SAMPLED_FILES).max(1));
            source.with_project(|project| {
                for text in sample.filter_map(|(path, id)| source_text(project.read(path, *id)).ok()) {
                    let tree = index.parse(text, |_, _| true);
                    let has_defect = |tree| {
                        let unit = Unit::new(tree, project);
                        // A call may be everywhere, as long as it mostly has what it needs.
                        let mut matches = index.matches(&unit, |_, _| true).into_iter();
                        matches.any(|(rule, _, found)| {
                            judge(&unit, index.pattern(rule), &found) != Judgement::Fixed
                        })
                    };
                    (sampled, matched) =
                        (sampled + 1, matched + usize::from(tree.as_ref().is_some_and(has_defect)));
                }
            });
        }
        if matched >= MIN_MATCHED_FILES && matched * 3 > sampled {
            return refused(format!(
                "the defect matches nearly everything: {matched} of {sampled} sampled files; restrict a hole"
            ));
        }
        Ok(())
    }

    /// The entries of its `except_in` that take in no Java file of `source`.
    pub fn unused_exceptions(&self, source: &Snapshot) -> Vec<&str> {
        let files = source.java_files();
        let is_used = |text: &str| {
            PathPattern::new(text).is_ok_and(|paths| files.iter().any(|(path, _)| paths.matches(path)))
        };
        self.rule.except_in.iter().map(String::as_str).filter(|text| !is_used(text)).collect()
    }

    /// The example if it passes, or else with the fix that the template itself makes.
    pub(super) fn passing(&self, example: &Example, home: &Snapshot) -> Option<Example> {
        if self.check(example, home).is_ok() {
            return Some(example.clone());
        }
        // The edit came with others.
        let fixed = self.outcome(&example.before, home).ok()?.fixed;
        let example = Example { before: example.before.clone(), after: Some(fixed) };
        self.check(&example, home).ok().map(|()| example)
    }

    fn check(&self, example: &Example, home: &Snapshot) -> Result<(), String> {
        let Outcome { suggestions, fixed } = self.outcome(&example.before, home)?;
        let Some(after) = &example.after else {
            return suggestions.first().map_or(Ok(()), |said| {
                Err(format!("it should say nothing, but speaks about `{}`", said.original.trim()))
            });
        };
        if after.trim().is_empty() && !suggestions.is_empty() {
            return Ok(());
        }
        let expected = self.outcome(if suggestions.is_empty() { &example.before } else { after }, home)?;
        let made = suggestions.iter().find_map(|suggestion| suggestion.replacement.as_ref());
        match made {
            _ if suggestions.is_empty() => Err(
                "it says nothing about `before`; check the holes' types, and that the patch compiles there"
                    .to_owned(),
            ),
            _ if !expected.suggestions.is_empty() => Err("it still speaks about `after`".to_owned()),
            // A check can be written in many ways, of which the template offers at most one.
            Some(made)
                if self.rule.result_must_be.is_none()
                    && code(&fixed, &self.rule) != code(&expected.fixed, &self.rule) =>
            {
                Err(format!("it suggests `{}`, which is not what `after` has", made.trim()))
            }
            _ => Ok(()),
        }
    }

    fn outcome(&self, pasted: &str, home: &Snapshot) -> Result<Outcome, String> {
        // An example has no path.
        let everywhere = Self { rule: Rule { except_in: Vec::new(), ..self.rule.clone() }, ..self.clone() };
        let template = everywhere.template().map_err(|error| error.to_string())?;
        let reviewer = Reviewer::new(TemplateSet::of_one(template));
        let types = self
            .rule
            .holes
            .values()
            .flat_map(|hole| &hole.types)
            .map(|name| name.trim_end_matches("[]").to_owned());
        let known = Vec::from_iter(self.rule.uses.iter().chain(&self.rule.imports).cloned().chain(types));
        home.with_project(|project| {
            let snippet = Snippet::new(pasted, project)
                .ok_or("it is not a Java expression, statements, a method or a file")?;
            let text = snippet::complete(&snippet.text, project, &known, &[]).text;
            // Whether some module could import the patch's classes is not what an example is about.
            let is_missing =
                |class: &&String| !class.starts_with("java.") && !text.contains(&format!("import {class};"));
            let text = snippet::with_imports(
                &text,
                &Vec::from_iter(self.rule.imports.iter().filter(is_missing).cloned()),
            );
            let path = if self.rule.for_tests { "ExampleTest.java" } else { "Example.java" };
            let suggestions = reviewer.check_text(path, text.clone(), project);
            let fixed = apply_to_text(&text, &Vec::from_iter(&suggestions)).unwrap_or(text);
            Ok(Outcome { suggestions, fixed })
        })
    }
}
