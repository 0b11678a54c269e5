//! Makes a Java file of whatever a person pastes.

use std::collections::BTreeSet;

use super::names;
use crate::java::pattern::rewrite;
use crate::java::{self, Fragment, Kind, Meaning, Node, Project, Role, Tree, Unit, is_constant_name};
use crate::model::{is_declaration, is_hole};
use crate::repo::Snapshot;

/// No project has this class, so a variable that is declared with it has an unknown type.
const UNKNOWN: &str = "undeclared";

/// Pasted code, inside what it lacks to be a file.
pub(crate) struct Snippet {
    pub text: String,
    pub form: Pasted,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pasted {
    Expression,
    Statements,
    /// A `catch` clause, members or a file.
    More,
}

impl Pasted {
    /// The pasted expression or statements, in the tree of their snippet.
    pub fn code(self, tree: &Tree) -> Vec<Node<'_>> {
        let method = tree.root().descendants().find(|node| node.kind() == Kind::Method);
        let body = method.and_then(|method| method.child(Role::Body));
        match self {
            Self::Expression => Vec::from_iter(
                body.into_iter().flat_map(Node::descendants).find(|node| node.role() == Role::Value),
            ),
            Self::Statements => body.map(Node::statements).unwrap_or_default(),
            Self::More => Vec::new(),
        }
    }
}

impl Snippet {
    /// `None` if it is not Java.
    pub fn new(pasted: &str, project: &Project<'_>) -> Option<Self> {
        let pasted = pasted.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        // On a command line, the code may follow its imports with no line break.
        let (imports, code) = names::split_imports(&pasted);
        let pasted = imports.iter().flat_map(|name| ["import ", name, ";\n"]).collect::<String>() + &code;
        let is_header =
            |line: &&str| ["import ", "package "].iter().any(|word| line.trim_start().starts_with(word));
        let (header, code): (Vec<&str>, Vec<&str>) = pasted.lines().partition(is_header);
        let (header, code) = (header.join("\n"), code.join("\n"));
        let in_class = |members: &str| format!("{header}\nclass Example {{\n{members}\n}}\n");
        let is_class = |node: Node<'_>| matches!(node.kind(), Kind::Class | Kind::Interface);

        let as_file = java::parse(pasted.clone());
        if !as_file.root().is_broken() && as_file.root().parts().any(is_class) {
            return Some(Self { text: pasted, form: Pasted::More });
        }
        if let Some(declared) = Fragment::parse_declaration(&code).filter(|_| is_declaration(&code)) {
            let member = match declared.first() {
                first if first.kind() == Kind::Annotation => format!("{code}\nvoid example() {{}}"),
                first => first.text().to_owned(),
            };
            return Some(Self { text: in_class(&member), form: Pasted::More });
        }
        let Some(fragment) = Fragment::parse(&code) else {
            let text = in_class(&code);
            return (!code.trim().is_empty() && !java::parse(text.clone()).root().is_broken())
                .then_some(Self { text, form: Pasted::More });
        };
        let (form, body) = match fragment.first() {
            first if first.is_expression() => (Pasted::Expression, format!("Object result = {code}\n;")),
            first if first.kind() == Kind::Catch => (Pasted::More, format!("try {{ work(); }} {code}")),
            _ => (Pasted::Statements, code),
        };
        let method = format!("public Object example() throws Throwable {{\n{body}\n}}");
        let tree = java::parse(in_class(&method));
        let is_variable = |name: &&str| name.starts_with(|c: char| c.is_lowercase() || c == '_');
        let fields: String = undeclared(&tree, project)
            .into_iter()
            .filter(is_variable)
            .map(|name| format!("{UNKNOWN} {name};\n"))
            .collect();
        Some(Self { text: in_class(&(fields + &method)), form })
    }
}

/// The names that a file uses, and neither declares nor imports.
fn undeclared<'t>(tree: &'t Tree, project: &'t Project<'t>) -> BTreeSet<&'t str> {
    let unit = Unit::new(tree, project);
    let is_undeclared = |name: &Node<'t>| match name.kind() {
        Kind::Name if name.parent_kind() == Kind::Annotation => {
            unit.class_named(name.text(), *name).is_none()
        }
        Kind::Name => name.is_expression() && matches!(unit.meaning(*name), Meaning::Unknown),
        Kind::TypeName => {
            name.role() != Role::Name
                && name.text().starts_with(char::is_uppercase)
                && unit.class_named(name.text(), *name).is_none()
        }
        _ => false,
    };
    let code = tree.root().leaves().filter(|leaf| {
        (leaf.member().is_some() || leaf.ancestors().any(|outer| outer.kind() == Kind::Annotation))
            && !is_hole(leaf.text())
    });
    code.filter(is_undeclared).filter(|name| !starts_package(*name)).map(Node::text).collect()
}

/// Whether a name is the start of a qualified class, as in `java.util.Map`.
pub(crate) fn starts_package(name: Node<'_>) -> bool {
    let mut longer =
        name.ancestors().take_while(|outer| matches!(outer.kind(), Kind::FieldAccess | Kind::QualifiedType));
    let is_class =
        |part: Node<'_>| part.text().starts_with(char::is_uppercase) && !is_constant_name(part.text());
    !is_class(name) && longer.any(|outer| outer.leaves().last().is_some_and(is_class))
}

pub(crate) fn with_imports(text: &str, imports: &[String]) -> String {
    rewrite::apply(text, rewrite::import_insertions(&java::parse_file(text.to_owned(), |_| false), imports))
}

/// A file with the imports that it lacked.
pub(crate) struct Completed {
    pub text: String,
    /// The names that no class has.
    pub unknown: Vec<String>,
    /// Those that several have. The likeliest is imported.
    pub ambiguous: Vec<String>,
}

/// Imports the classes that a file names and does not import: by `known` if that has the name,
/// and else as one of `sources` does, or from the JDK.
pub(crate) fn complete(
    text: &str,
    project: &Project<'_>,
    known: &[String],
    sources: &[Snapshot],
) -> Completed {
    let tree = java::parse(text.to_owned());
    let is_class = |name: &&str| name.starts_with(char::is_uppercase) && name.len() > 1;
    let (mut imports, mut unknown, mut ambiguous) = (Vec::new(), Vec::new(), Vec::new());
    for name in undeclared(&tree, project).into_iter().filter(is_class) {
        let mut classes = match known.iter().find(|class| java::simple_name(class) == name) {
            Some(stated) => BTreeSet::from([stated.clone()]),
            None => names::candidates(
                name,
                if is_constant_name(name) && name.contains('_') { &[] } else { sources },
            ),
        };
        ambiguous.extend((classes.len() > 1).then(|| name.to_owned()));
        match java::class_called(name).filter(|class| classes.contains(class)).or_else(|| classes.pop_first())
        {
            Some(class) => imports.push(class),
            None => unknown.push(name.to_owned()),
        }
    }
    // A static import is needed by a call or a constant, which look like the class's own.
    let is_needed = |import: &&String| {
        import.starts_with("static ") && !text.contains(import.as_str()) && !imports.contains(import)
    };
    let statics = Vec::from_iter(known.iter().filter(is_needed).cloned());
    Completed { text: with_imports(text, &[imports, statics].concat()), unknown, ambiguous }
}
