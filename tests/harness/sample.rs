//! Generated Java histories, in which three people each fix the same mistake.

use super::git::File;
use super::world::{MAINTAINERS, Repo};

/// A method before and after its fix. `$1` stands for a variable's name.
pub struct Mistake {
    signature: &'static str,
    wrong: &'static str,
    right: &'static str,
    imports: &'static [&'static str],
    /// The import that only the fix needs.
    fix_import: Option<&'static str>,
    /// The subject of a fix; the class name follows.
    pub subject: &'static str,
    /// A class and a variable name for each fix in history.
    places: [(&'static str, &'static str); 3],
}

/// Its fix needs no import.
pub const NULL_UNSAFE_EQUALS: Mistake = Mistake {
    signature: "boolean isAdmin(String $1)",
    wrong: "return $1.equals(\"admin\");",
    right: "return \"admin\".equals($1);",
    imports: &[],
    fix_import: None,
    subject: "Fix NullPointerException for guests in",
    places: [("AccessPolicy", "role"), ("AuditFilter", "group"), ("MenuBuilder", "profile")],
};

/// Its fix needs an import.
pub const DEFAULT_CHARSET: Mistake = Mistake {
    signature: "byte[] encode(String $1)",
    wrong: "return $1.getBytes();",
    right: "return $1.getBytes(StandardCharsets.UTF_8);",
    imports: &[],
    fix_import: Some("java.nio.charset.StandardCharsets"),
    subject: "Fix garbled text on Windows in",
    places: [("InvoiceWriter", "invoice"), ("TokenSigner", "token"), ("MailSender", "subject")],
};

/// Only the author knows what to do about a null, so this gives advice. No detector knows the
/// library, so only history can tell that the call returns one.
pub const UNCHECKED_LISTING: Mistake = Mistake {
    signature: "int count(Folder $1)",
    wrong: "String[] files = $1.fileNames();\n        return files.length;",
    right: "String[] files = $1.fileNames();\n        if (files == null) {\n            return 0;\n        }\n        return files.length;",
    imports: &["org.storage.Folder"],
    ..UNCHECKED_JDK_LISTING
};

/// The same mistake with the JDK, where a detector finds it without history.
pub const UNCHECKED_JDK_LISTING: Mistake = Mistake {
    signature: "int count(File $1)",
    wrong: "File[] files = $1.listFiles();\n        return files.length;",
    right: "File[] files = $1.listFiles();\n        if (files == null) {\n            return 0;\n        }\n        return files.length;",
    imports: &["java.io.File"],
    fix_import: None,
    subject: "Fix crash on a missing folder in",
    places: [("LogRotator", "logs"), ("PluginLoader", "plugins"), ("UploadCleaner", "uploads")],
};

impl Mistake {
    pub fn made_in(&self, class: &str, variable: &str) -> File {
        self.file(class, variable, self.wrong, None)
    }

    pub fn avoided_in(&self, class: &str, variable: &str) -> File {
        self.file(class, variable, self.right, self.fix_import)
    }

    /// Gives `repo` a history of making this mistake and fixing it, and returns the fixes.
    pub fn teach(&self, repo: &Repo) -> Vec<String> {
        let commit = |author: &str, message: &str, files: &[File]| {
            repo.git.commit("main", repo.git.tip("main").as_deref(), author, message, files)
        };
        commit(
            "dara",
            "Add the first services",
            &self.places.map(|(class, variable)| self.made_in(class, variable)),
        );
        let fix = |(author, (class, variable))| {
            commit(author, &format!("{} {class}", self.subject), &[self.avoided_in(class, variable)])
        };
        MAINTAINERS.into_iter().zip(self.places).map(fix).collect()
    }

    /// Makes the mistake once more, and perhaps fixes it the day after.
    pub fn relapse(&self, repo: &Repo, class: &str, variable: &str, is_fixed: bool) {
        let commit = |author: &str, message: String, file: File| {
            repo.git.commit("main", repo.git.tip("main").as_deref(), author, &message, &[file])
        };
        commit("dara", format!("Add {class}"), self.made_in(class, variable));
        if is_fixed {
            commit("bo", format!("{} {class}", self.subject), self.avoided_in(class, variable));
        }
    }

    /// One whose fix needs no import.
    pub const fn new(
        signature: &'static str,
        wrong: &'static str,
        right: &'static str,
        subject: &'static str,
    ) -> Self {
        let places = [("NorthDesk", "north"), ("SouthDesk", "south"), ("WestDesk", "west")];
        Self { signature, wrong, right, imports: &[], fix_import: None, subject, places }
    }

    fn file(&self, class: &str, variable: &str, body: &str, import: Option<&str>) -> File {
        let imports: String =
            self.imports.iter().chain(&import).map(|name| format!("import {name};\n")).collect();
        let gap = if imports.is_empty() { "" } else { "\n" };
        let method =
            format!("    public {} {{\n        {body}\n    }}\n", self.signature).replace("$1", variable);
        let source = format!("package com.acme;\n\n{imports}{gap}public class {class} {{\n{method}}}\n");
        (format!("src/main/java/com/acme/{class}.java"), source)
    }
}

/// A history with nothing to learn from.
pub fn begin(repo: &Repo) {
    repo.git.commit("main", None, "dara", "Begin", &[("README.md".to_owned(), repo.full_name.clone())]);
}

/// A class whose setter assigns to `target` on line 7. With `limit` that is a mistake, which a detector
/// finds without history. With `this.limit` it is right.
pub fn setter(class: &str, target: &str) -> File {
    let members = format!(
        "    private int limit;\n\n    public void setLimit(int limit) {{\n        {target} = limit;\n    }}\n"
    );
    let source = format!("package com.acme;\n\npublic class {class} {{\n{members}}}\n");
    (format!("src/main/java/com/acme/{class}.java"), source)
}
