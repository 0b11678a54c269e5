//! Reads the summaries off one file.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::purity;
use super::when::when;
use super::{Forward, NullReturn, Parameter, Summaries, Summary, When};
use crate::java::flow::{Step, Value, bare, body_around, defaults_to_null};
use crate::java::{
    Classpath, Declarations, Kind, Node, Role, Tree, Type, Unit, class_called, is_assertion, name_key,
    null_test, parse_file, simple_name,
};

/// Knows no other file, and takes any class that is not the JDK's to be of the file's own package.
pub(in crate::java) struct Alone(pub smol_str::SmolStr);

impl Classpath for Alone {
    fn has(&self, package: &str, name: &str) -> bool {
        package == self.0 && class_called(name).is_none()
    }

    fn find(&self, _: &str, _: &str) -> Option<Arc<Declarations>> {
        None
    }

    fn summaries(&self, _: &str, _: &str) -> Option<Arc<Summaries>> {
        None
    }
}

impl Summaries {
    pub fn of_source(text: String) -> Self {
        let tree: Tree = parse_file(text, |_| true);
        let package = tree.root().child_of_kind(Kind::Package).and_then(|package| package.parts().last());
        let alone = Alone(package.map_or("", Node::text).into());
        let unit = Unit::new(&tree, &alone);
        let mut all =
            Vec::from_iter(methods(&tree).filter_map(|method| summarize(&unit, method).map(Arc::new)));
        all.sort_by(|a, b| (&a.class, &a.name).cmp(&(&b.class, &b.name)));
        Self { methods: all, constants: purity::constants(&unit) }
    }
}

/// With the constructors.
fn methods(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let is_member = |node: &Node<'_>| {
        matches!(node.kind(), Kind::Method | Kind::Constructor) && node.member() == Some(*node)
    };
    tree.root().descendants().filter(is_member)
}

/// The methods of one name in the file at hand. They are summarized only if a call asks for them.
#[derive(Default)]
pub(in crate::java) struct Namesakes<'t> {
    methods: Vec<Node<'t>>,
    summaries: OnceCell<Vec<Arc<Summary>>>,
}

impl Unit<'_> {
    pub(super) fn own_summaries(&self, name: &str) -> &[Arc<Summary>] {
        let by_name = self.summaries.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Namesakes<'_>>::default();
            methods(self.tree)
                .for_each(|method| by_name.entry(method.name()).or_default().methods.push(method));
            by_name
        });
        let Some(Namesakes { methods, summaries }) = by_name.get(name) else { return &[] };
        summaries.get_or_init(|| {
            methods.iter().filter_map(|method| summarize(self, *method).map(Arc::new)).collect()
        })
    }
}

fn summarize<'t>(unit: &Unit<'t>, method: Node<'t>) -> Option<Summary> {
    let body = method.child(Role::Body).filter(|_| !method.is_broken());
    let has =
        |is_it: fn(Kind) -> bool| body.into_iter().flat_map(Node::descendants).any(|node| is_it(node.kind()));
    let has_throw = has(|kind| kind == Kind::Throw);
    // Most methods plainly return, and need no graph to show it.
    let may_not_return = has_throw || has(|kind| matches!(kind, Kind::While | Kind::For | Kind::Assert));
    let names = Vec::from_iter(
        method.parameters().filter_map(|parameter| Some((parameter, parameter.declared_name()?))),
    );
    let mut summary = Summary {
        class: unit.enclosing_types(method).into_iter().next()?.name,
        name: method.name().into(),
        parameters: names
            .iter()
            .map(|(parameter, name)| self::parameter(unit, *parameter, *name, body, true))
            .collect(),
        has_body: body.is_some(),
        has_throw,
        is_declared_nullable: method.annotation("Nullable").or(method.annotation("CheckForNull")).is_some(),
        never_returns: body
            .filter(|_| may_not_return)
            .and_then(|body| unit.function(body))
            .is_some_and(|function| !function.can_return()),
        only_reads: body.is_some_and(|body| purity::only_reads(unit, body)),
        calls: called_names(body),
        ..Summary::default()
    };
    let exits = body
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|node| node.kind() == Kind::Return && body_around(*node) == body);
    let results = Vec::from_iter(exits.filter_map(|exit| exit.parts().next()).flat_map(outcomes));
    let is_stub = results.iter().all(|each| bare(*each).kind() == Kind::Null);
    let may_be_null = |result: &Node<'t>| {
        let kind = bare(*result).kind();
        kind == Kind::Null || !kind.is_literal() && !matches!(kind, Kind::New | Kind::This | Kind::Binary)
    };
    for result in results.iter().copied().filter(may_be_null) {
        match unit.value(result) {
            _ if defaults_to_null(bare(result)) => {
                // Wrapping a value only to unwrap it passes on a null that was there already.
                let mut chain = std::iter::successors(Some(bare(result)), |link| link.child(Role::Object));
                let when =
                    if chain.any(|link| link.name() == "ofNullable") { When::State } else { When::Otherwise };
                summary.null_returns.push(NullReturn { line: unit.line(result), when });
            }
            Some(Value::Null(null)) if null.is_certain || null.guards.is_empty() && null.calls.is_empty() => {
                // `T found = null;` before a search is the same as `return null;` after it.
                let when = if null.is_certain && (results.len() == 1 || is_stub) {
                    When::Always
                } else {
                    when(unit, result, null.origin, &names)
                };
                summary.null_returns.push(NullReturn { line: unit.line(result), when });
            }
            Some(Value::Untested { source, passed_to })
                if source.kind() == Kind::Call && passed_to.is_empty() && !is_key_tested(method) =>
            {
                let owner = unit.receiver_type(source).or_else(|| {
                    unit.enclosing_types(source)
                        .into_iter()
                        .next()
                        .filter(|_| source.child(Role::Object).is_none())
                });
                let (name, arity, line) =
                    (source.name().into(), source.arguments().count(), unit.line(result));
                summary.forwards.extend(owner.map(|owner| Forward { owner: owner.name, name, arity, line }));
            }
            _ => {}
        }
    }
    if let ([result], Some(1)) = (&results[..], body.map(|body| body.parts().count())) {
        summary.getter_of = unit
            .variable_of(*result)
            .filter(|variable| variable.is_field())
            .map(|field| field.name.text().into());
    }
    Some(summary)
}

fn called_names(body: Option<Node<'_>>) -> Box<[u32]> {
    let calls = body.into_iter().flat_map(Node::descendants).filter(|node| node.kind().is_invocation());
    let mut names = Vec::from_iter(calls.map(|call| name_key(call.callee_name())));
    names.sort_unstable();
    names.dedup();
    names.into()
}

/// A method that asks a map for a key first, or has the map fill it in, does not hand on a null.
fn is_key_tested(method: Node<'_>) -> bool {
    method.leaves().any(|word| matches!(word.text(), "containsKey" | "computeIfAbsent" | "compute" | "merge"))
}

/// An expression, or the branches of a conditional one.
fn outcomes(result: Node<'_>) -> Vec<Node<'_>> {
    match bare(result) {
        choice if choice.kind() == Kind::Ternary => [Role::Then, Role::Else]
            .into_iter()
            .filter_map(|role| choice.child(role))
            .flat_map(outcomes)
            .collect(),
        _ => vec![result],
    }
}

/// Whether an argument goes to the one private method of its name, which always dereferences it.
fn helper_dereferences<'t>(unit: &Unit<'t>, argument: Node<'t>) -> bool {
    /// A class with more is not searched for each parameter of each method.
    const MAX_MEMBERS: usize = 200;
    let helper = || {
        let call = argument
            .passed_to()
            .filter(|call| call.kind() == Kind::Call && call.child(Role::Object).is_none())?;
        let members = argument.member()?.parent()?.parts().take(MAX_MEMBERS);
        let mut namesakes = members.filter(|member| member.name() == call.name());
        let method = namesakes.next().filter(|method| {
            method.has_modifier("private") && !method.is_broken() && namesakes.next().is_none()
        })?;
        let own = method
            .parameters()
            .nth(call.arguments().position(|each| each == argument)?)
            .filter(|own| own.kind() == Kind::Parameter)?;
        parameter(unit, own, own.declared_name()?, method.child(Role::Body), false).dereferenced_on
    };
    helper().is_some()
}

fn parameter<'t>(
    unit: &Unit<'t>,
    parameter: Node<'t>,
    name: Node<'t>,
    body: Option<Node<'t>>,
    follows_helper: bool,
) -> Parameter {
    let uses = unit
        .variable(name)
        .filter(|_| body.is_some())
        .map(|variable| unit.uses(variable))
        .unwrap_or_default();
    let is_test = |used: &Node<'t>| {
        let mut around = used.ancestors().take(2);
        around.any(|outer| {
            null_test(outer).is_some()
                || outer.kind() == Kind::Call
                    && (is_assertion(outer)
                        || outer.name().contains("NotNull")
                        || outer.name().contains("NonNull"))
        })
    };
    let is_tested = uses.iter().any(is_test);
    let handed_on =
        uses.first().filter(|first| follows_helper && !is_tested && helper_dereferences(unit, **first));
    let is_dereference =
        |used: &Node<'t>| (used.is_dereferenced() || handed_on == Some(used)) && body_around(*used) == body;
    let first = uses
        .iter()
        .copied()
        .find(is_dereference)
        .filter(|_| !is_tested && !uses.iter().any(|used| used.is_written()));
    let on_every_path = |first: &Node<'t>| {
        let stops = |step| matches!(step, Step::Done(node) if uses.contains(&node) && is_dereference(&node));
        unit.function(*first).is_some_and(|function| !function.reachable(None, stops).contains(&Step::Exit))
    };
    let kind = parameter.child(Role::Type).map_or_else(Type::unknown, |written| unit.written_type(written));
    Parameter {
        name: name.text().into(),
        kind: simple_name(&kind.name).into(),
        is_varargs: parameter.kind() == Kind::Varargs,
        dereferenced_on: first.filter(on_every_path).map(|first| unit.line(first)),
    }
}
