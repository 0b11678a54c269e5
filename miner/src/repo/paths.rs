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
    const FOLDERS: [&str; 10] = [
        "vendor",
        "vendored",
        "third_party",
        "third-party",
        "thirdparty",
        "shaded",
        "repackaged",
        "generated",
        "generated-sources",
        "node_modules",
    ];
    path.split('/').any(|folder| FOLDERS.contains(&folder))
}
