//! Signatures of the common JDK classes, each parsed when it is first asked for.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Declarations, Visibility};
use crate::java::{parse, simple_name, split_package, words};

struct Stub {
    source: &'static str,
    declarations: OnceLock<Arc<Declarations>>,
}

static STUBS: LazyLock<FxHashMap<(&str, &str), Stub>> = LazyLock::new(|| {
    let stubs = include_str!("jdk.txt").split("\n// ").skip(1).filter_map(|entry| {
        let (name, source) = entry.split_once('\n')?;
        Some((name.trim_end().rsplit_once('.')?, Stub { source, declarations: OnceLock::new() }))
    });
    stubs.collect()
});

pub(super) fn has(package: &str, name: &str) -> bool {
    STUBS.contains_key(&(package, name))
}

/// No other code may be in a package under `java`.
pub(crate) fn is_jdk_class(qualified: &str) -> bool {
    let (package, name) = split_package(qualified);
    qualified.starts_with("java.") || has(package, name)
}

/// Whether a word names one of these classes, their packages or their members.
pub(super) fn has_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| STUBS.values().flat_map(|stub| words(stub.source)).collect());
    WORDS.contains(word)
}

/// The class that people mean by a simple name: of several, the one in the commonest package.
pub(crate) fn class_called(name: &str) -> Option<String> {
    jdk_classes_called(name).into_iter().min_by_key(|class| split_package(class).0 != "java.util")
}

pub(crate) fn jdk_classes_called(name: &str) -> BTreeSet<String> {
    STUBS.keys().filter(|(_, class)| *class == name).map(|(package, _)| format!("{package}.{name}")).collect()
}

/// Whether a class would be in one of these packages, and yet no signature names it, or it is in another.
pub(crate) fn is_missing_from_jdk(qualified: &str) -> bool {
    let (package, top) = split_package(qualified);
    let is_elsewhere = !has(package, top) && !jdk_classes_called(top).is_empty();
    STUBS.keys().any(|(known, _)| *known == package) && (is_elsewhere || !has_word(top))
}

/// The simple names of the classes that extend or implement one, however indirectly.
pub(crate) fn jdk_subtypes(qualified: &str) -> BTreeSet<String> {
    static CHILDREN: LazyLock<FxHashMap<String, Vec<String>>> = LazyLock::new(|| {
        let mut children = FxHashMap::<_, Vec<_>>::default();
        for file in STUBS.keys().filter_map(|(package, name)| find(package, name)) {
            for (class, supertype) in file
                .classes
                .iter()
                .flat_map(|class| class.supertypes.iter().map(move |supertype| (class, supertype)))
            {
                children
                    .entry(simple_name(&supertype.name).to_owned())
                    .or_default()
                    .push(simple_name(&class.name).to_owned());
            }
        }
        children
    });
    let (mut found, mut pending) =
        (BTreeSet::new(), Vec::from_iter(qualified.starts_with("java.").then(|| simple_name(qualified))));
    while let Some(name) = pending.pop() {
        pending.extend(
            CHILDREN
                .get(name)
                .into_iter()
                .flatten()
                .filter(|child| found.insert(child.to_string()))
                .map(String::as_str),
        );
    }
    found
}

pub(super) fn find(package: &str, name: &str) -> Option<Arc<Declarations>> {
    let stubs: &FxHashMap<(&str, &str), Stub> = &STUBS;
    let stub = stubs.get(&(package, name))?;
    let read = || Arc::new(Declarations::of_tree(&parse(stub.source.to_owned()), Visibility::Public));
    Some(stub.declarations.get_or_init(read).clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stub_parses() {
        assert!(STUBS.len() > 800);
        for (name, stub) in STUBS.iter() {
            assert!(!parse(stub.source.to_owned()).root().is_broken(), "{name:?}");
        }
    }
}
