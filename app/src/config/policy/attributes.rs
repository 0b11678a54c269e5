//! Reads `linguist-generated` and `linguist-vendored` from `.gitattributes` files.

use gix::attrs::StateRef;
use gix::attrs::parse::Kind;
use gix::glob::pattern::Case;
use gix::glob::wildmatch::Mode;

/// `read` gives the content of a file by its path from the repository's root.
pub fn is_generated(path: &str, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> bool {
    let mut marks = [("linguist-generated", false), ("linguist-vendored", false)];
    // Deeper files and later lines win.
    for start in std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1)) {
        let (folder, inside) = path.split_at(start);
        let file = read(&format!("{folder}.gitattributes")).unwrap_or_default();
        for (kind, assignments, _) in gix::attrs::parse(&file).flatten() {
            let name_start = inside.rfind('/').map(|slash| slash + 1);
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            if !matches!(kind, Kind::Pattern(pattern)
                if pattern.matches_repo_relative_path(inside.into(), name_start, Some(false), Case::Sensitive, mode))
            {
                continue;
            }
            for assignment in assignments.flatten() {
                if let Some((_, is_set)) =
                    marks.iter_mut().find(|(name, _)| *name == assignment.name.as_str())
                {
                    *is_set = match assignment.state {
                        StateRef::Value(value) => value.as_bstr() != "false",
                        state => state.is_set(),
                    };
                }
            }
        }
    }
    marks.iter().any(|(_, is_set)| *is_set)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deeper_files_and_later_lines_win() {
        let read = |path: &str| match path {
            ".gitattributes" => {
                Some("*Stub.java linguist-generated\r\napi/** linguist-vendored=true\n".into())
            }
            "api/own/.gitattributes" => {
                Some("* -linguist-vendored\nMyStub.java linguist-generated=false".into())
            }
            _ => None,
        };
        for path in ["src/PayStub.java", "api/A.java", "api/own/PayStub.java"] {
            assert!(is_generated(path, &read), "{path}");
        }
        for path in ["src/api/A.java", "api/own/A.java", "api/own/MyStub.java"] {
            assert!(!is_generated(path, &read), "{path}");
        }
    }
}
