//! Conventions by which Java code shows what it is for.

use std::sync::LazyLock;

use regex::Regex;

use super::tree::{Kind, Node, Role};

/// Generators announce themselves in the header, before the first member.
const HEADER_BYTES: usize = 4096;

pub(crate) fn is_constant_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Tests, and the samples, snippets and benchmarks that are written to the same relaxed standard.
pub(crate) fn is_test_path(path: &str) -> bool {
    static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(^|[/_-])(tests?|testing|testfixtures|itest|it|jmh|benchmarks?|demos?|examples?|samples?|docs)([/_-]|$)|[a-z](?-i:Tests?)(/|$)")
            .expect("a valid pattern")
    });
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    // Packages such as `com.example` say nothing, so only the folders above them count.
    let above_packages = match folders.find("src/") {
        Some(at) => folders[at + 4..].find('/').map_or(folders, |end| &folders[..at + 4 + end]),
        None => folders.split('/').next().unwrap_or_default(),
    };
    FOLDER.is_match(above_packages)
        || file.ends_with("Tests.java")
        || file.ends_with("Test.java") && !folders.contains("src/main/")
}

pub(crate) fn is_generated(text: &str) -> bool {
    static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?-u)@(javax?\.[a-z.]+)?[Gg]enerated\b|DO NOT EDIT|(//|/?\*)[ \t]*Generated ([Bb]y|from)",
            r"|(?i:(auto-?generated|automatically generated|(//|\*|this|following|source)[ \t]*(file|code|class) (was |is )?generated)",
            r" (by|from|with|using) )",
        ))
        .expect("a valid pattern")
    });
    let header = &text[..text.floor_char_boundary(HEADER_BYTES)];
    let has_notice =
        |text: &str| (text.contains("enerated") || text.contains("DO NOT")) && NOTICE.is_match(text);
    // A notice inside the class is about one of its members, or about what the class does.
    let body =
        || ["\npublic ", "\nclass ", "\nfinal class "].iter().filter_map(|start| header.find(start)).min();
    let is_lfs_pointer = text.starts_with("version https://git-lfs");
    is_lfs_pointer || has_notice(header) && has_notice(&header[..body().unwrap_or(header.len())])
}

/// Who a file's header says holds its copyright, in letters alone so that years do not matter.
pub(crate) fn copyright_holder(text: &str) -> Option<String> {
    let header = text[..text.floor_char_boundary(HEADER_BYTES)].split("\npackage ").next()?;
    let notice = header
        .split_once("Copyright ")?
        .1
        .lines()
        .next()?
        .to_lowercase()
        .replace("(c)", "")
        .replace("present", "");
    Some(notice.matches(char::is_alphabetic).collect())
}

/// Logging and assertions, which the paper drops from pairs (section 4.1.1, step 6).
pub(crate) fn is_incidental(statement: Node<'_>) -> bool {
    match statement.kind() {
        Kind::Assert => true,
        Kind::ExpressionStatement => {
            statement.parts().next().is_some_and(|call| is_logging(call) || is_assertion(call))
        }
        Kind::If => {
            let tested = statement.child(Role::Condition).map(Node::without_parentheses);
            tested.is_some_and(|call| call.name().ends_with("Enabled") && is_logger(call))
                && statement.child(Role::Else).is_none()
                && statement
                    .child(Role::Then)
                    .is_some_and(|body| body.statements().into_iter().all(is_incidental))
        }
        _ => false,
    }
}

fn is_logger(call: Node<'_>) -> bool {
    let mut names =
        call.child(Role::Object).into_iter().flat_map(Node::leaves).filter(|leaf| leaf.kind() == Kind::Name);
    names.any(|name| name.text().to_ascii_lowercase().contains("log"))
}

/// Whether a name opens with one of these words, as `setLimit` does with `set` and `settle` does not.
pub(crate) fn starts_with_word(name: &str, words: &[&str]) -> bool {
    words.iter().filter_map(|word| name.strip_prefix(word)).any(|rest| !rest.starts_with(char::is_lowercase))
}

pub(crate) fn is_logging(call: Node<'_>) -> bool {
    const LEVELS: [&str; 10] =
        ["trace", "debug", "info", "warn", "warning", "error", "fatal", "severe", "fine", "log"];
    let to_console =
        call.child(Role::Object).is_some_and(|object| matches!(object.text(), "System.out" | "System.err"));
    call.kind() == Kind::Call
        && (to_console
            || call.name() == "printStackTrace"
            || LEVELS.contains(&call.name()) && is_logger(call))
}

/// A call chain that starts with an assertion, in a test or as a precondition.
pub(crate) fn is_assertion(call: Node<'_>) -> bool {
    let mut chain = std::iter::successors(Some(call), |link| link.child(Role::Object));
    chain.any(|link| match link.kind() {
        Kind::Call => link.name().starts_with("assert") || link.name() == "fail",
        Kind::Name => {
            link.text().starts_with("Assert") || matches!(link.text(), "Preconditions" | "Validate")
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_by_their_source_folder() {
        for path in [
            "core/src/test/java/A.java",
            "shop-demo/src/main/java/A.java",
            "src/integrationTest/java/A.java",
            "test/a/A.java",
            "a/BTest.java",
        ] {
            assert!(is_test_path(path), "{path}");
        }
        for path in [
            "src/main/java/com/example/A.java",
            "src/com/example/A.java",
            "contest/src/main/java/Latest.java",
            "a/src/main/java/LoadTest.java",
        ] {
            assert!(!is_test_path(path), "{path}");
        }
    }

    #[test]
    fn generators_are_told_from_ide_stubs() {
        assert!(is_generated("/* The following code was generated by JFlex */\nclass A {}"));
        assert!(is_generated("// Code generated by a tool.\nclass A {}"));
        assert!(!is_generated("/** The exit code generated by a worker. */\nclass A {}"));
        assert!(is_generated("// Generated by the protocol buffer compiler.  DO NOT EDIT!\nclass A {}"));
        assert!(is_generated("@javax.annotation.Generated(\"x\")\nclass A {}"));
        assert!(!is_generated(
            "class A { @GeneratedValue long id; void f() { // TODO Auto-generated method stub\n} }"
        ));
    }
}
