//! Prints syntax in one canonical layout, so that equal patterns are equal text.

use super::tree::{Kind, Node};

/// Prints nodes one after another. Where `replace` returns text, that stands for the whole node.
pub(crate) fn print<'t>(nodes: &[Node<'t>], replace: &mut dyn FnMut(Node<'t>) -> Option<String>) -> String {
    let mut printer = Printer { out: String::new(), depth: 0, glued: true, replace };
    for &node in nodes {
        printer.new_line();
        printer.node(node);
    }
    printer.out
}

struct Printer<'t, 'r> {
    out: String,
    depth: usize,
    /// The last token takes no space after it.
    glued: bool,
    replace: &'r mut dyn FnMut(Node<'t>) -> Option<String>,
}

impl<'t> Printer<'t, '_> {
    fn new_line(&mut self) {
        if !self.out.is_empty() {
            self.out.truncate(self.out.trim_end().len());
            self.out.push('\n');
            self.out.push_str(&"    ".repeat(self.depth));
        }
        self.glued = true;
    }

    fn write(&mut self, text: &str, glue_before: bool, glue_after: bool) {
        if !self.glued && !glue_before {
            self.out.push(' ');
        }
        self.out.push_str(text);
        self.glued = glue_after;
    }

    fn node(&mut self, node: Node<'t>) {
        if let Some(text) = (self.replace)(node) {
            if !text.is_empty() {
                self.write(&text, node.kind() == Kind::TypeArguments, false);
            }
        } else if node.is_leaf() {
            let (before, after) = glue(node);
            self.write(node.text(), before, after);
        } else if matches!(node.kind(), Kind::Block | Kind::ClassBody | Kind::SwitchBlock) {
            self.write("{", false, false);
            self.depth += 1;
            for part in node.parts() {
                self.new_line();
                self.node(part);
            }
            self.depth -= 1;
            self.new_line();
            self.write("}", false, false);
        } else {
            node.children().for_each(|child| self.node(child));
        }
    }
}

/// Whether a token goes without a space before it, and after it.
fn glue(token: Node<'_>) -> (bool, bool) {
    let parent = token.parent_kind();
    match token.text() {
        _ if token.kind() != Kind::Token => (false, false),
        "." | "::" | "[" => (true, true),
        "," | ";" | ")" | "]" => (true, false),
        "(" => (parent == Kind::Arguments, true),
        "<" if parent == Kind::TypeArguments => (true, true),
        ">" if parent == Kind::TypeArguments => {
            (true, token.parent().is_some_and(|list| list.parent_kind() == Kind::Call))
        }
        "{" if parent == Kind::ArrayInitializer => (false, true),
        "}" if parent == Kind::ArrayInitializer => (true, false),
        "@" => (false, true),
        _ if parent == Kind::Update => (token.next_sibling().is_none(), token.next_sibling().is_some()),
        _ => (false, parent == Kind::Unary),
    }
}

#[cfg(test)]
mod tests {
    use crate::java::Fragment;

    #[test]
    fn canonical_code_prints_as_itself() {
        for code in [
            "a.<T>b(-c, d[i++], (E) f, new G<H, I>()::j)",
            "!(a instanceof B) && new int[] {1, 2}.length > 0",
            "if (a != null) {\n    b(x -> {\n        c();\n    });\n} else {\n    return;\n}",
            "try (A a = b()) {\n    c();\n} catch (D | E e) {\n} finally {\n    f();\n}\ng();",
        ] {
            let squeezed = Fragment::parse(&code.replace('\n', " /* gone */ ")).unwrap();
            assert_eq!(super::print(&squeezed.roots(), &mut |_| None), code);
        }
    }
}
