//! Finds out which class a person means by a name, and asks where several could be meant.

use std::collections::BTreeSet;

use super::snippet::starts_package;
use super::{Draft, refused, soundness};
use crate::java::pattern::parse_side;
use crate::java::pattern::rewrite::{Splice, apply};
use crate::java::{self, Kind, Node, Type, simple_name, split_package, words};
use crate::model::{Error, Hole, Rule};
use crate::repo::Snapshot;

/// The classes of this simple name that `sources` declare or import, or else those of the JDK. One in
/// `java.lang` needs no import, so it is the only one, as it is in Java.
pub(crate) fn candidates(name: &str, sources: &[Snapshot]) -> BTreeSet<String> {
    let (in_jdk, implied) = (java::jdk_classes_called(name), format!("java.lang.{name}"));
    if in_jdk.contains(&implied) {
        return BTreeSet::from([implied]);
    }
    let used = in_sources(name, sources);
    if used.is_empty() { in_jdk } else { used }
}

fn in_sources(name: &str, sources: &[Snapshot]) -> BTreeSet<String> {
    sources.iter().flat_map(|source| source.with_project(|project| project.classes_called(name))).collect()
}

/// Fails with a question about the first of the names that could mean several classes.
pub(crate) fn ask_about(names: impl IntoIterator<Item = String>, sources: &[Snapshot]) -> Result<(), Error> {
    BTreeSet::from_iter(names).into_iter().try_for_each(|name| {
        match Vec::from_iter(candidates(&name, sources)) {
            classes if classes.len() > 1 => Err(Error::Ambiguous { name, classes }),
            _ => Ok(()),
        }
    })
}

/// What the `import` lines above some code name, as a rule lists it, and the code without them.
pub(crate) fn split_imports(pasted: &str) -> (Vec<String>, String) {
    let (mut imports, mut code) = (Vec::new(), pasted.trim_start_matches('\u{feff}').trim());
    while let Some((name, rest)) = code.strip_prefix("import ").and_then(|rest| rest.split_once(';')) {
        imports.push(Vec::from_iter(name.split_whitespace()).join(" "));
        code = rest.trim_start();
    }
    (imports, code.to_owned())
}

/// Moves the packages that a convention spells out to its `uses`, so that it also matches where the
/// class is imported. A rewrite keeps them, since its patch is about that spelling.
pub(crate) fn shorten(rule: &mut Rule) {
    if !rule.patch.trim().is_empty() || rule.result_must_be.is_some() {
        return;
    }
    let bare = BTreeSet::from_iter(
        rule.code().into_iter().flat_map(|code| soundness::unexplained_classes(code, &rule.uses)),
    );
    for code in [&mut rule.defect, &mut rule.needs_before, &mut rule.needs_after] {
        let Some(side) = parse_side(code) else { continue };
        let (first, end) = (side.first(), side.roots().last().map_or(0, |root| root.range().end));
        let (start, mut splices) = (first.range().start, Vec::new());
        for written in side.leaves().filter_map(class_in_full) {
            let class: String = written.leaves().map(Node::text).collect();
            let name = simple_name(&class);
            let is_taken = |other: &String| simple_name(other) == name && *other != class;
            if !bare.contains(name) && !rule.uses.iter().any(is_taken) {
                let range = written.range().start - start..written.range().end - start;
                splices.push(Splice { range, text: name.to_owned() });
                rule.uses.push(class);
            }
        }
        if !splices.is_empty() {
            *code = apply(&first.source()[start..end], splices);
            rule.uses.sort();
            rule.uses.dedup();
        }
    }
}

/// `java.util.Map`, given the `java` of `java.util.Map.Entry`. An annotation's name is looked up as it stands.
fn class_in_full(first: Node<'_>) -> Option<Node<'_>> {
    let is_class = |outer: &Node<'_>| {
        outer.leaves().last().is_some_and(|name| name.text().starts_with(char::is_uppercase))
    };
    let is_package = matches!(first.kind(), Kind::Name | Kind::TypeName)
        && first.text().starts_with(char::is_lowercase)
        && starts_package(first);
    first.ancestors().find(is_class).filter(|class| {
        is_package && class.range().start == first.range().start && class.parent_kind() != Kind::Annotation
    })
}

/// Refuses a rule with a name that could mean several classes, or with a hole that nothing can fill.
pub(crate) fn check(rule: &Rule, sources: &[Snapshot]) -> Result<(), Error> {
    let types = Vec::from_iter(
        rule.holes.values().flat_map(|hole| &hole.types).flat_map(|name| Hole::parse_types(name)),
    );
    let classes = || types.iter().map(|name| name.trim_end_matches("[]"));
    let explained = [&rule.uses, &rule.imports, &rule.uses, &rule.uses];
    let named = rule
        .code()
        .into_iter()
        .zip(explained)
        .flat_map(|(code, names)| soundness::unexplained_classes(code, names));
    ask_about(named.chain(classes().filter(|name| !name.contains('.')).map(str::to_owned)), sources)?;
    let Some(unknown) = classes().find(|name| is_missing(name, sources)) else { return Ok(()) };
    let (first, rest) = simple_name(unknown).split_at_checked(1).unwrap_or_default();
    refused(match candidates(&(first.to_uppercase() + rest), sources).first() {
        Some(class) => format!("no class is known as `{unknown}`; did you mean `{class}`?"),
        None => format!("no class is known as `{unknown}`; check how the hole's type is spelled"),
    })
}

/// Whether a type is certain not to exist. Of a library, only the classes that someone imports are known.
fn is_missing(name: &str, sources: &[Snapshot]) -> bool {
    let (package, top) = split_package(name);
    let is_word =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
    if !name.split('.').all(is_word)
        || !simple_name(name).starts_with(char::is_uppercase) && package.is_empty()
    {
        return !Type::named(name).is_primitive();
    }
    let folder = format!("/{}/", package.replace('.', "/"));
    let has_package = |source: &Snapshot| {
        let in_package = |path: &str| {
            format!("/{path}")
                .strip_suffix(crate::repo::file_name(path))
                .is_some_and(|rest| rest.ends_with(&folder))
        };
        source.java_files().iter().any(|(path, _)| in_package(path))
    };
    let is_known_package = if java::is_jdk_class(name) {
        java::is_missing_from_jdk(name)
    } else {
        sources.iter().any(has_package)
    };
    is_known_package && !in_sources(top, sources).contains(&format!("{package}.{top}"))
}

impl Draft {
    /// Looks up what the classes that its rule names mean, where it does not say so yet, and
    /// forgets the names and holes that it no longer has. A name that could mean several classes
    /// stays open, and [`Draft::check_breadth`] asks about it.
    pub fn with_names(mut self, sources: &[Snapshot]) -> Self {
        let rule = &mut self.rule;
        let stated = [rule.uses.clone(), rule.imports.clone()].concat();
        let look_up = |name: &str| {
            stated.iter().find(|class| simple_name(class) == name).cloned().or_else(|| {
                let mut classes = candidates(name, sources);
                classes.pop_first().filter(|_| classes.is_empty())
            })
        };
        let matched = [&rule.defect, &rule.needs_before, &rule.needs_after];
        for (sides, names) in [(&matched[..], &mut rule.uses), (&[&rule.patch][..], &mut rule.imports)] {
            names.retain(|name| {
                sides.iter().flat_map(|code| words(code)).any(|word| word == simple_name(name))
            });
            for code in sides {
                for class in soundness::unexplained_classes(code, names) {
                    names.extend(look_up(&class));
                }
            }
            names.sort();
            names.dedup();
        }
        let present = Vec::from_iter(rule.hole_names().into_iter().map(str::to_owned));
        rule.holes.retain(|name, hole| present.contains(name) && *hole != Default::default());
        for hole in rule.holes.values_mut() {
            let qualify = |name: String| match name.split(['.', '[']).next().unwrap_or_default() {
                class if class.starts_with(char::is_uppercase) => {
                    look_up(class).map_or(name.clone(), |found| found + &name[class.len()..])
                }
                _ => name,
            };
            hole.types = hole.types.iter().flat_map(|name| Hole::parse_types(name)).map(qualify).collect();
        }
        self
    }
}
