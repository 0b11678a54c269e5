//! Tells from its path whether a file is worth reading.

/// A folder with one of these is a module.
pub(crate) const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

pub(crate) fn is_relevant(path: &str) -> bool {
    let file_name = super::file_name(path);
    file_name.ends_with(".java") || BUILD_FILES.contains(&file_name)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn is_own_java(path: &str) -> bool {
    path.ends_with(".java") && !is_vendored_path(path)
}

fn is_vendored_path(path: &str) -> bool {
    const ANYWHERE: [&str; 6] =
        ["vendored", "shaded", "repackaged", "generated", "generated-sources", "node_modules"];
    // In a package such as `com.shop.vendor`, these name the business and not the author.
    const ABOVE_PACKAGES: [&str; 4] = ["vendor", "third_party", "third-party", "thirdparty"];
    let folders = Vec::from_iter(path.split('/'));
    let opens_package = |position: usize| match folders[..=position] {
        [.., "src", _, "java", _] | [.., "com" | "org" | "net" | "io", _] => true,
        [.., "src", country, _] => country.len() == 2,
        _ => false,
    };
    let end = (0..folders.len()).find(|&position| opens_package(position)).map_or(folders.len(), |at| at + 1);
    folders.iter().any(|folder| ANYWHERE.contains(folder))
        || folders[..end].iter().any(|folder| ABOVE_PACKAGES.contains(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_of_the_project_may_be_named_after_vendors() {
        for path in [
            "src/main/java/shop/vendor/A.java",
            "src/com/shop/thirdparty/A.java",
            "src/de/shop/vendor/A.java",
        ] {
            assert!(is_own_java(path), "{path}");
        }
        for path in [
            "vendor/src/main/java/com/lib/A.java",
            "src/third_party/com/lib/A.java",
            "src/main/java/vendor/lib/A.java",
            "net/third_party/A.java",
            "src/main/java/com/shop/shaded/lib/A.java",
        ] {
            assert!(!is_own_java(path), "{path}");
        }
    }
}
