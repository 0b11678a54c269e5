//! The rules that a change of annotations or modifiers teaches.

use crate::java::pattern::declaration::{elements, is_same, modifiers, name_of};
use crate::java::{self, Kind, Node, Outline, Role, Tree};
use crate::model::Rule;

/// For each field, method, parameter or class whose modifiers differ, its rule and its offset in the
/// earlier text. The rules list all the imports of their files.
pub(crate) fn rules_between(texts: [&str; 2]) -> Vec<(Rule, usize)> {
    let [old, new] = texts.map(|text| java::parse_file(text.to_owned(), |_| false));
    let [uses, imports] = texts.map(|text| {
        let spelled = |name: String| {
            if text.contains(&format!("import static {name};")) { format!("static {name}") } else { name }
        };
        Vec::from_iter(Outline::new(text).imports().map(spelled))
    });
    let later = declarations(&new);
    let rule = |(key, was): (Vec<u64>, Node<'_>)| {
        let (defect, patch) = sides(was, later.iter().find(|(other, _)| *other == key)?.1)?;
        Some((
            Rule { defect, patch, uses: uses.clone(), imports: imports.clone(), ..Rule::default() },
            was.range().start,
        ))
    };
    declarations(&old).into_iter().filter_map(rule).collect()
}

/// Each with what tells it from the others: its name and types, and those of what it is in.
fn declarations(tree: &Tree) -> Vec<(Vec<u64>, Node<'_>)> {
    let declares = |node: &Node<'_>| {
        matches!(
            node.kind(),
            Kind::Field | Kind::Method | Kind::Constructor | Kind::Parameter | Kind::Class | Kind::Interface
        )
    };
    let keyed = tree.root().descendants().filter(declares).map(|node| {
        let parts = [node].into_iter().chain(node.ancestors().filter(declares)).flat_map(|each| {
            let parameters = each.child(Role::Parameters).into_iter().flat_map(Node::parts);
            name_of(each).into_iter().chain(parameters.filter_map(|parameter| parameter.child(Role::Type)))
        });
        (parts.map(Node::hash).collect(), node)
    });
    keyed.collect()
}

fn sides(was: Node<'_>, now: Node<'_>) -> Option<(String, String)> {
    let (old, new) = (modifiers(was), modifiers(now));
    match (&lacking(&old, &new)[..], &lacking(&new, &old)[..]) {
        ([], []) => None,
        (&[from], &[to]) if from.kind() == Kind::Annotation && to.kind() == Kind::Annotation => {
            Some(annotation(from, to))
        }
        _ => {
            // What stays is the setting in which the change was right, without its particulars.
            let written = |all: &[Node<'_>], others: &[Node<'_>]| {
                let words = all.iter().map(|each| match each.kind() {
                    Kind::Annotation if others.iter().any(|other| other.hash() == each.hash()) => {
                        format!("@{} ", each.name())
                    }
                    _ => format!("{} ", each.text()),
                });
                Some(
                    words.collect::<String>()
                        + &header(was, old.iter().any(|each| each.kind() == Kind::Annotation))?,
                )
            };
            written(&old, &new).zip(written(&new, &old)).filter(|_| !old.is_empty())
        }
    }
}

fn lacking<'t>(all: &[Node<'t>], others: &[Node<'_>]) -> Vec<Node<'t>> {
    all.iter().copied().filter(|each| others.iter().all(|other| other.hash() != each.hash())).collect()
}

/// Without an annotation, a type or a name must say which declarations are meant.
fn header(declaration: Node<'_>, is_annotated: bool) -> Option<String> {
    let written =
        declaration.child(Role::Type).map(|written| written.text().split('<').next().unwrap_or_default());
    Some(match declaration.kind() {
        Kind::Field if is_annotated => "$1 $2;".to_owned(),
        Kind::Field => format!("{} $1;", written?),
        Kind::Method if is_annotated => "$1 $2($$3) {}".to_owned(),
        Kind::Method => format!("$1 {}($$2) {{}}", declaration.name()),
        Kind::Class | Kind::Interface => {
            let keyword = declaration.child_of_kind(Kind::Token)?.text();
            let supertypes =
                declaration.parts().filter(|part| part.kind() == Kind::Supertypes && !is_annotated);
            let supertypes: String = supertypes.flat_map(|list| [list.text(), " "]).collect();
            Some(format!("{keyword} $1 {supertypes}{{}}"))
                .filter(|_| is_annotated || !supertypes.is_empty())?
        }
        _ => return None,
    })
}

/// An element that stays is no part of the rule, and a value that moves is a hole.
fn annotation(from: Node<'_>, to: Node<'_>) -> (String, String) {
    let (old, new) = (elements(from), elements(to));
    let stays = |hash: u64| {
        is_same(from, to) && [&old, &new].iter().all(|all| all.iter().any(|each| each.whole.hash() == hash))
    };
    let moves = |value: u64| new.iter().any(|each| each.value.hash() == value && !stays(each.whole.hash()));
    let moved = Vec::from_iter(
        old.iter()
            .filter(|each| !stays(each.whole.hash()))
            .map(|each| each.value.hash())
            .filter(|value| moves(*value)),
    );
    let written = |annotation: Node<'_>| {
        let changed = elements(annotation).into_iter().filter(|each| !stays(each.whole.hash()));
        let list = Vec::from_iter(changed.map(|each| {
            let hole = moved.iter().position(|value| *value == each.value.hash());
            let value = hole.map_or(each.value.text().to_owned(), |position| format!("${}", position + 1));
            if each.whole == each.value { value } else { format!("{} = {value}", each.key) }
        }));
        let list = if list.is_empty() { String::new() } else { format!("({})", list.join(", ")) };
        format!("@{}{list}", annotation.name())
    };
    (written(from), written(to))
}
