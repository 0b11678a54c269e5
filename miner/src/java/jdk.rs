//! Signatures of the common JDK classes, each parsed when it is first asked for.

use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::declarations::{Declarations, Visibility};
use super::parse;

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

/// The class that people mean by a simple name: of several, the one in the commonest package.
pub(crate) fn class_called(name: &str) -> Option<String> {
    let packages = STUBS.keys().filter(|(_, class)| *class == name).map(|(package, _)| *package);
    packages
        .min_by_key(|package| (*package != "java.util", *package))
        .map(|package| format!("{package}.{name}"))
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
