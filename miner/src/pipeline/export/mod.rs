//! Writes templates as rules for ast-grep and Semgrep.
//!
//! Neither can say all that a template does. A rule may match less than its template, but wherever
//! it may match more, or has lost its fix, a note says so.

mod ast_grep;
mod semgrep;

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::detect::{Effect, Saving};
use crate::java::pattern::{Pattern, hole_of};
use crate::java::{self, Fragment, Kind, Node, Role, needs_parentheses, print, simple_name, split_package};
use crate::model::{Form, Hole, ScopeLevel, Template, TemplateSet, is_list_hole};

const HEADER: &str = "# Exported by Precfix. Unlike it, these rules try no fix out, and honour neither `precfix:ignore` nor\n\
    # deprecated or generated code. Each one's `differences` says how else it departs from its template.\n";

/// It reads 250,000 YAML nodes, and a typed hole takes about 200.
const AST_GREP_RULES_PER_FILE: usize = 800;

const TESTS: [&str; 4] = ["**/test/**", "**/tests/**", "**/*Test.java", "**/*Tests.java"];

/// Whose rules to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tool {
    /// Rules between `---` lines, for `ast-grep scan --rule`.
    AstGrep,
    /// One document, for `semgrep scan --config`.
    Semgrep,
}

/// The rules, and what was lost on the way.
#[non_exhaustive]
pub struct Exported {
    /// The rule file.
    pub yaml: String,
    /// How many rules it has.
    pub rules: usize,
    /// One for each template that was left out or may match more, or that lost its fix. Those start with its id.
    pub notes: Vec<String>,
}

/// Exports the templates that speak.
pub fn export(templates: &TemplateSet, tool: Tool) -> Exported {
    let (mut rules, mut notes) = (Vec::new(), Vec::new());
    for template in templates.templates().iter().filter(|template| template.state.speaks()) {
        let name = format!("{} ({})", template.id, template.title);
        let written = Translation::of(template).and_then(|translation| match tool {
            Tool::AstGrep => ast_grep::rule(translation),
            Tool::Semgrep => semgrep::rule(translation),
        });
        match written {
            Ok((rule, differences)) => {
                notes.extend((!differences.is_empty()).then(|| format!("{name} {}", differences.join("; "))));
                rules.push(rule);
            }
            Err(reason) => notes.push(format!("{name} is left out: {reason}")),
        }
    }
    if tool == Tool::AstGrep && rules.len() > AST_GREP_RULES_PER_FILE {
        notes.push("ast-grep may refuse so many rules in one file; split it at `---` lines into a folder of its `ruleDirs`".to_owned());
    }
    let body = match tool {
        Tool::AstGrep => Vec::from_iter(rules.iter().map(yaml)).join("---\n"),
        Tool::Semgrep => yaml(&std::collections::BTreeMap::from([("rules", &rules)])),
    };
    Exported { yaml: HEADER.to_owned() + &body, rules: rules.len(), notes }
}

fn yaml(value: &impl Serialize) -> String {
    serde_saphyr::to_string(value).expect("a rule holds only strings, lists and tables")
}

/// What a person looks for comes first.
#[derive(Serialize)]
struct Written {
    id: String,
    message: String,
    #[serde(flatten)]
    rest: Value,
}

/// With how it differs from its template, or else why there is none.
type Outcome = Result<(Written, Vec<String>), &'static str>;

/// What both tools need of a template.
struct Translation<'t> {
    template: &'t Template,
    pattern: &'t Pattern,
    differences: Vec<String>,
}

impl<'t> Translation<'t> {
    fn of(template: &'t Template) -> Result<Self, &'static str> {
        if template.detector().is_some() {
            return Err("a built-in detector is a program, and has no pattern to translate");
        }
        let pattern = template.pattern().ok_or("a security template looks at a change, and not at code")?;
        let (rule, effect) = (&pattern.rule, pattern.effect());
        let has_dollar = |leaf: Node<'_>| {
            hole_of(leaf).is_none() && (leaf.text().contains('$') || leaf.text() == "\"...\"")
        };
        let obstacles = [
            (
                rule.result_must_be.is_some(),
                "telling whether a result is checked or closed takes flow analysis",
            ),
            (
                !pattern.needs.is_empty(),
                "telling whether another call runs on every path takes flow analysis",
            ),
            (pattern.is_declaration, "the tool cannot tell which modifiers and elements a declaration lacks"),
            (
                rule.except_in.iter().any(|paths| paths.contains(['{', '[', '\\'])),
                "the tool may read the braces or brackets of its `except_in` otherwise",
            ),
            (pattern.keeps_defect(), "its fix keeps the defect's code, so fixed code would match too"),
            (!rule.contexts.is_empty(), "its fix has another type, and suits only some uses"),
            (
                pattern.sides().flat_map(Fragment::leaves).any(has_dollar),
                "its code has text that the tool would take for a hole",
            ),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(holds, _)| *holds) {
            return Err(reason);
        }
        let is_judged = effect.kind().is_right_anywhere()
            && !matches!(effect, Effect::LeavesDeprecated | Effect::Saves(Saving::Lookup | Saving::Locking));
        let differences = [
            (is_judged && !rule.always, "also matches where Precfix sees no point in it"),
            (
                template.scope.level != ScopeLevel::Organization || !template.scope.except.is_empty(),
                "also matches outside the repositories or modules that it is for",
            ),
            (
                rule.holes.values().any(|hole| hole.types.contains("java.lang.Object")),
                "also matches arrays and values of unknown type",
            ),
        ];
        let differences =
            differences.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned()).collect();
        Ok(Self { template, pattern, differences })
    }

    /// `list` spells a hole for any number of arguments, statements or type arguments.
    fn defect(&self, list: impl Fn(Node<'_>, &str) -> String) -> String {
        self.defect_with(list, None)
    }

    /// The same, with some words before one of its tokens.
    fn defect_with(&self, list: impl Fn(Node<'_>, &str) -> String, lead: Option<(&str, Node<'t>)>) -> String {
        print(&self.pattern.defect.roots(), &mut |node| match hole_of(node) {
            hole if lead.is_some_and(|(_, token)| token == node) => {
                Some(format!("{} {}", lead?.0, hole.map_or(node.text().to_owned(), variable)))
            }
            _ if node.kind() == Kind::Modifiers => Some(String::new()),
            Some(hole) if is_list_hole(hole) || node.kind() == Kind::TypeArguments => {
                Some(list(node, &variable(hole)[1..]))
            }
            hole => hole.map(variable),
        })
    }

    /// The globs of the files to which it keeps, and of those that it leaves out.
    fn paths(&self) -> [Vec<&'t str>; 2] {
        let excepted = self.pattern.exceptions.iter().flat_map(|paths| &paths.globs).map(String::as_str);
        match self.template.is_for_tests() {
            true => [TESTS.to_vec(), excepted.collect()],
            false => [Vec::new(), TESTS.into_iter().chain(excepted).collect()],
        }
    }

    /// `None` for a ban, and if the tool would write wrong code, which is noted.
    fn fix(&mut self) -> Option<String> {
        let (rule, defect, patch) = (&self.pattern.rule, &self.pattern.defect, self.pattern.patch.as_ref()?);
        let is_list = |node: Node<'_>| {
            hole_of(node).is_some_and(|hole| is_list_hole(hole) || node.kind() == Kind::TypeArguments)
        };
        let needs_import = |name: &String| !rule.uses.contains(name) && split_package(name).0 != "java.lang";
        let obstacles = [
            (rule.imports.iter().any(needs_import), "it needs an import"),
            (patch.nodes().any(is_list), "it has a list that may be empty"),
            (
                rule.holes.values().any(|hole| hole.declares.is_some()),
                "it declares a variable whose name may be taken",
            ),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(holds, _)| *holds) {
            self.differences.push(format!("has no fix, since {reason}"));
            return None;
        }
        // Neither tool adds parentheses, so they go wherever some code could need them.
        let loosest = Fragment::parse("a ? b : c")?;
        let is_tight = |node: Node<'_>| node.is_expression() && needs_parentheses(loosest.first(), node);
        let is_plain = |hole: &str| {
            rule.holes.get(hole).is_some_and(|hole| hole.is.is_some() || hole.calls.is_some())
                || defect
                    .leaves()
                    .any(|leaf| leaf.text() == hole && (leaf.role() == Role::Object || !leaf.is_expression()))
        };
        let is_bare = hole_of(patch.first()).is_some();
        let code = print(&patch.roots(), &mut |node| {
            let hole = hole_of(node)?;
            Some(if (is_tight(node) || is_bare) && !is_plain(hole) {
                format!("({})", variable(hole))
            } else {
                variable(hole)
            })
        });
        let is_operation = |node: Node<'_>| {
            matches!(
                node.kind(),
                Kind::Binary
                    | Kind::Ternary
                    | Kind::Unary
                    | Kind::Cast
                    | Kind::InstanceOf
                    | Kind::Lambda
                    | Kind::Assignment
            )
        };
        let (old, new) = (defect.first(), patch.first());
        let is_looser = is_operation(new)
            && (new.kind(), new.operator()) != (old.kind(), old.operator())
            && !(new.kind() == Kind::Unary && is_operation(old));
        Some(if is_looser { format!("({code})") } else { code })
    }

    /// For each name that the defect uses, a regular expression for the lines that give it its meaning.
    fn imports(&self) -> Vec<String> {
        let line = |name: &String| {
            let (keyword, name) =
                name.strip_prefix("static ").map_or(("", name.as_str()), |member| (r"static\s+", member));
            let (owner, last) =
                name.rsplit_once('.').map(|(owner, last)| (regex::escape(owner), regex::escape(last)))?;
            (owner != r"java\.lang")
                .then(|| format!(r"import\s+{keyword}{owner}\.({last}|\*)\s*;|package\s+{owner}\s*;"))
        };
        self.pattern.rule.uses.iter().filter_map(line).collect()
    }

    fn holes(&self) -> impl Iterator<Item = (String, &'t Hole)> + use<'t> {
        self.pattern
            .rule
            .holes
            .iter()
            .filter(|(_, hole)| hole.declares.is_none())
            .map(|(name, hole)| (variable(name), hole))
    }

    fn finish(self, mut rest: Value, fix: Option<String>) -> Outcome {
        let Template { id, title, message, evidence, .. } = self.template;
        rest["metadata"] = json!({ "support": evidence.fixes.len(), "differences": self.differences });
        if let Some(fix) = fix {
            rest["fix"] = fix.into();
        }
        Ok((
            Written { id: id.clone(), message: format!("{title}. {message}").trim().to_owned(), rest },
            self.differences,
        ))
    }
}

/// Each list that has anything in it, under its key.
fn lists(keys: [&str; 2], lists: [Vec<&str>; 2]) -> Value {
    keys.into_iter().zip(lists).filter(|(_, list)| !list.is_empty()).collect()
}

fn variable(hole: &str) -> String {
    format!("$H{}", hole.trim_start_matches('$'))
}

/// The simple names of a hole's types and of their subtypes in the JDK. Empty if any will do.
fn type_names(hole: &Hole) -> BTreeSet<String> {
    let restricting = hole
        .types
        .iter()
        .filter(|_| !hole.types.contains("java.lang.Object") && hole.is != Some(Form::Caught));
    restricting
        .flat_map(|name| java::jdk_subtypes(name).into_iter().chain([simple_name(name).to_owned()]))
        .collect()
}

/// For the whole text of a hole.
fn form_regex(form: Form) -> Option<String> {
    let literal = r#""([^"\\]|\\.)*"|'([^'\\]|\\.)+'|[0-9][\w.]*|true|false|null"#;
    match form {
        Form::Literal => Some(format!("^({literal})$")),
        Form::Constant => Some(format!(r"^({literal}|(\w+\.)*([A-Z][A-Z0-9_]*|class))$")),
        Form::Caught => None,
    }
}
