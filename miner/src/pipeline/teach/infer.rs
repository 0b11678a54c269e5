//! From one example to the rules that it could teach, by the extraction that mining uses.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use crate::java::{self, Fragment, Kind, Outline, Project, Unit, source_text, words};
use crate::learn::generalize;
use crate::learn::pair::{MinedCommit, Pair, Reading, pair_of_whole, pairs_between};
use crate::learn::teach::snippet::{self, Completed, Pasted, Snippet};
use crate::learn::teach::{Draft, Example, declarations, names, refused};
use crate::model::{CommitId, Error, Rule, SkipReason, is_hole};
use crate::pipeline::retrace::{EditedFile, each_file};
use crate::repo::{Repository, Snapshot};

/// More than anyone chooses from.
const MAX_DRAFTS: usize = 8;

/// A longer example would bury the rule that it illustrates.
const MAX_EXAMPLE_LINES: usize = 60;

/// The templates that some code and its fixed form could teach, likeliest first. Either is an
/// expression, statements, members or a file; with holes in it, it is taken as the rule itself.
/// The classes that it names are looked up in the JDK and in `sources`.
pub fn from_code(before: &str, after: &str, sources: &[Snapshot]) -> Result<Vec<Draft>, Error> {
    if words(before).any(is_hole) {
        let [(uses, defect), (mut imports, patch)] = [before, after].map(names::split_imports);
        imports.extend(uses.iter().filter(|name| name.starts_with("static ")).cloned());
        let draft =
            Draft::of_rule(Rule { defect, patch, uses, imports, ..Rule::default() }).with_names(sources);
        return names::check(&draft.rule, sources).map(|()| vec![draft]);
    }
    // With a semicolon on one side only, an expression would be set against a statement.
    let (before, after) = match [before, after]
        .map(|code| code.trim_end().strip_suffix(';').filter(|rest| !rest.contains(';')))
    {
        [Some(bare), None] if !after.contains(';') => (bare, after),
        [None, Some(bare)] if !before.contains(';') => (before, bare),
        _ => (before, after),
    };
    // An assignment puts to use a result that was discarded, so both are statements.
    let kinds = [before, after].map(|code| Fragment::parse(code).map(|code| code.first().kind()));
    let end = if kinds == [Some(Kind::Call), Some(Kind::Assignment)] { ";" } else { "" };
    let (before, after) = (&format!("{before}{end}"), &format!("{after}{end}"));
    let nothing = Snapshot::empty();
    let home = sources.first().unwrap_or(&nothing);
    home.with_projects(|projects| {
        let snippet = |pasted: &str, which: &str| match Snippet::new(pasted, &projects[0]) {
            Some(snippet) => Ok(snippet),
            None => {
                refused(format!("the code {which} is not a Java expression, statements, a method or a file"))
            }
        };
        let (old, new) = (snippet(before, "before")?, snippet(after, "after")?);
        let imported =
            [&old, &new].map(|snippet| Vec::from_iter(Outline::new(&snippet.text).imports())).concat();
        let (was, now) = (
            snippet::complete(&old.text, &projects[0], &imported, sources),
            snippet::complete(&new.text, &projects[1], &imported, sources),
        );
        names::ask_about([was.ambiguous, now.ambiguous].concat(), sources)?;
        let (old_text, new_text, unknown) = (was.text, now.text, [was.unknown, now.unknown].concat());
        let declared = declarations::rules_between([&old_text, &new_text]);

        let (found, mut skipped) = pairs_between("", [&old_text, &new_text], projects, Reading::Taught);
        let (partners, mut pairs): (Vec<_>, Vec<_>) =
            found.into_iter().map(|(pair, _)| pair).partition(|pair| pair.shape.needs.is_some());
        // A call that is added beside one statement can be written for people. Among several, it cannot.
        let partners_lead =
            adds_cleanup([before, after], &pairs) || pairs.is_empty() && before.matches(';').count() > 1;
        // One narrow edit, or an added check, is the rule. Otherwise the code is likelier meant as a whole.
        let is_narrow = matches!(&pairs[..], [only] if only.is_alone)
            || pairs.iter().any(|pair| pair.shape.obligation.is_some());
        match whole([(old.form, old_text), (new.form, new_text)], projects) {
            Ok(pair) if is_narrow => pairs.extend(pair.filter(|pair| pair.shape != pairs[0].shape)),
            Ok(pair) => drop(pairs.splice(..0, pair)),
            Err(reason) => skipped.push(reason),
        }
        let at = if partners_lead { 0 } else { pairs.len() };
        pairs.splice(at..at, partners);
        let example = Example { before: before.trim().to_owned(), after: Some(after.trim().to_owned()) };
        let rules = pairs.iter().map(rule_of).chain(declared.into_iter().map(|(rule, _)| named(rule, home)));
        let drafts = rules.map(|rule| (rule, Some(example.clone())));
        offer(drafts.collect(), &skipped, &unknown, home)
    })
}

/// The templates that a commit's edits could teach, the most repeated first.
pub fn from_commit(repository: &Repository, commit: CommitId) -> Result<Vec<Draft>, Error> {
    let (mut found, mut skipped, home) = (Vec::new(), Vec::new(), Snapshot::of_commit(repository, commit)?);
    each_file(repository, commit, Reading::Taught, |file| {
        found.extend(rules_of(&file, &home));
        skipped.extend(file.skipped);
        ControlFlow::Continue(())
    })?;
    offer(found, &skipped, &[], &home)
}

/// The templates that a reviewer's suggestion could teach: one-based, inclusive `lines` of a file
/// at a commit, and what is to stand in their place.
pub fn from_edit(
    repository: &Repository,
    commit: CommitId,
    path: &str,
    lines: std::ops::RangeInclusive<usize>,
    replacement: &str,
) -> Result<Vec<Draft>, Error> {
    let Some(before) = repository
        .read(commit, path)
        .and_then(|file| source_text(Ok(file)).ok())
        .filter(|_| path.ends_with(".java"))
    else {
        return refused("the suggestion is not about a Java file that Precfix reads");
    };
    let all = Vec::from_iter(before.lines());
    let Some((above, below)) = all.get(..lines.start().saturating_sub(1)).zip(all.get(*lines.end()..)) else {
        return refused("the file does not have those lines");
    };
    let after = [above, &[replacement], below].concat().join("\n");
    let home = [Snapshot::of_commit(repository, commit)?];
    home[0].with_projects(|projects| {
        // A suggestion seldom reaches the imports.
        let Completed { text: after, unknown, mut ambiguous } =
            snippet::complete(&after, &projects[1], &[], &home);
        ambiguous.retain(|name| words(replacement).any(|word| word == name));
        names::ask_about(ambiguous, &home)?;
        let (pairs, skipped) = pairs_between(path, [&before, &after], projects, Reading::Taught);
        let file = EditedFile { path: path.to_owned(), texts: [before.clone(), after], pairs, skipped };
        offer(rules_of(&file, &home[0]), &file.skipped, &unknown, &home[0])
    })
}

fn whole(snippets: [(Pasted, String); 2], projects: &[Project<'_>; 2]) -> Result<Option<Pair>, SkipReason> {
    let [(old_form, old), (new_form, new)] = snippets.map(|(form, text)| (form, java::parse(text)));
    let (was, now) = (old_form.code(&old), new_form.code(&new));
    if was.is_empty() || now.is_empty() || old_form != new_form {
        return Ok(None);
    }
    pair_of_whole(projects, (&Unit::new(&old, &projects[0]), &was), (&Unit::new(&new, &projects[1]), &now))
}

/// Whether an edit is about a call that it adds in a `finally`. One that only moves a release there, or
/// closes a result, has a rule that can offer a patch.
fn adds_cleanup<'p>(texts: [&str; 2], pairs: impl IntoIterator<Item = &'p Pair>) -> bool {
    let [was, now] = texts.map(|text| words(text).filter(|word| *word == "finally").count());
    let is_release = |pair: &Pair| pair.shape.defect.contains("\n$$") && pair.shape.patch.contains("finally");
    now > was && !pairs.into_iter().any(|pair| is_release(pair) || pair.shape.obligation.is_some())
}

fn rule_of(pair: &Pair) -> Rule {
    generalize::rule_of(generalize::Example { repository: "", mined: &MinedCommit::default(), pair })
}

/// Each pair's rule, with its method as the example. A guard comes before the edit that made it.
fn rules_of(file: &EditedFile, home: &Snapshot) -> Vec<(Rule, Option<Example>)> {
    let [before, after] = [&file.texts[0], &file.texts[1]].map(|text| Outline::new(text));
    let example = |offset: usize| {
        let old = before.members().find(|item| before.range(item).contains(&offset))?;
        let new = after
            .members()
            .find(|item| item.name == old.name && after.signature(item).eq(before.signature(old)))?;
        let (before, after) = (before.excerpt(&[old]).0, after.excerpt(&[new]).0);
        (before.lines().count() <= MAX_EXAMPLE_LINES).then_some(Example { before, after: Some(after) })
    };
    let mut pairs = Vec::from_iter(&file.pairs);
    let partners_lead =
        adds_cleanup([&file.texts[0], &file.texts[1]], file.pairs.iter().map(|(pair, _)| pair));
    pairs.sort_by_key(|(pair, _)| {
        (pair.shape.obligation.is_none(), pair.shape.needs.is_some() != partners_lead)
    });
    let declared = declarations::rules_between([&file.texts[0], &file.texts[1]]).into_iter().take(MAX_DRAFTS);
    let for_tests = java::is_test_path(&file.path);
    let declared = declared.map(|(rule, offset)| (named(Rule { for_tests, ..rule }, home), offset));
    let rules = pairs.into_iter().map(|(pair, offset)| (rule_of(pair), *offset)).chain(declared);
    rules.map(|(rule, offset)| (rule, example(offset))).collect()
}

fn named(rule: Rule, home: &Snapshot) -> Rule {
    Draft::of_rule(rule).with_names(std::slice::from_ref(home)).rule
}

/// One draft for each distinct rule, the sound ones first.
fn offer(
    found: Vec<(Rule, Option<Example>)>,
    skipped: &[SkipReason],
    unknown: &[String],
    home: &Snapshot,
) -> Result<Vec<Draft>, Error> {
    let mut distinct: Vec<(usize, Draft)> = Vec::new();
    for (rule, example) in found {
        match distinct.iter_mut().find(|(_, draft)| draft.rule == rule) {
            Some((count, _)) => *count += 1,
            None => distinct.push((1, Draft { examples: Vec::from_iter(example), ..Draft::of_rule(rule) })),
        }
    }
    distinct.sort_by_cached_key(|(count, draft)| (draft.template().is_err(), Reverse(*count)));
    let drafts = Vec::from_iter(distinct.into_iter().take(MAX_DRAFTS).map(|(_, draft)| draft.fitted(home)));
    if !drafts.is_empty() {
        return Ok(drafts);
    }
    let has = |reason| skipped.contains(&reason);
    refused(match unknown.first() {
        Some(class) if has(SkipReason::UnknownClass) => format!("`{class}` is a class that Precfix cannot find; put its `import` line above the code"),
        _ if has(SkipReason::LocalNames) => "the fix uses a variable, method or constant that other classes would not have; qualify it with its class, put its own `import static` line above both, or write the rule with holes such as `$1`".to_owned(),
        _ if has(SkipReason::EditTooLarge) => "the change is too large to recur; teach one expression or a few statements at a time".to_owned(),
        _ if has(SkipReason::SyntaxError) => "the changed method has a syntax error".to_owned(),
        _ if has(SkipReason::HalfAChange) => "the change follows a change of a variable's type, and is wrong without it".to_owned(),
        _ => "no expression or statement inside a method was replaced, nor a check, a needed call or an annotation added; layout, comments, logging and names teach nothing".to_owned(),
    })
}

impl Draft {
    /// Keeps its example only in a form that it passes, and words it.
    pub(super) fn fitted(mut self, home: &Snapshot) -> Self {
        let Ok(template) = self.template() else { return self };
        (self.id, self.title, self.message) = (None, template.title, template.message);
        let Some(example) = self.examples.pop() else { return self };
        // A person who minds the defect where Precfix would not is taken at their word.
        for always in [false, true] {
            self.rule.always = always;
            if let Some(example) = self.passing(&example, home) {
                self.examples.push(example);
                return self;
            }
        }
        self.rule.always = false;
        self
    }
}
