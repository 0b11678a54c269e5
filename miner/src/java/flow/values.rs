//! What is known of each variable at each step: whether it is null, and whether it is a constant.
//!
//! The hard part is the path that cannot happen, as in `if (a) x = f(); … if (a) x.g();`. So a
//! possible null remembers the branches that all its paths have taken. Where there are any, the
//! author may know more than the code shows, and detectors stay quiet.

use std::rc::Rc;

use super::graph::Step;
use super::solver::Analysis;
use crate::java::{Kind, Node, Role, Unit, is_assertion, is_logging, null_test};

/// More branches or calls than this say no more than these do.
const MAX_REMEMBERED: usize = 6;

#[derive(Clone, PartialEq)]
pub(crate) enum Value<'t> {
    Unknown,
    /// A test found it not to be null, or it is a new object.
    NotNull,
    /// Every path has dereferenced it. This is one such use.
    Dereferenced(Node<'t>),
    /// A literal that is not null, or an enum's constant.
    Constant(Node<'t>),
    /// What a call returned, or a field of another object held, and nothing has tested since.
    Untested {
        source: Node<'t>,
        passed_to: Vec<Node<'t>>,
    },
    Null(Rc<Null<'t>>),
}

/// A value that is null on at least one path.
#[derive(Clone, PartialEq)]
pub(crate) struct Null<'t> {
    /// The `null` that was assigned, or the test that found it.
    pub origin: Node<'t>,
    /// It is null on every path.
    pub is_certain: bool,
    /// The branches, and the calls that threw, on every such path while it was certain.
    pub reasons: Vec<(Node<'t>, bool)>,
    /// Those since it met a path on which it is not null.
    pub guards: Vec<(Node<'t>, bool)>,
    /// The calls that every such path has made while it was certain, or has passed it to. One of
    /// them may throw, or check it.
    pub calls: Vec<Node<'t>>,
}

/// Something that holds a value: a variable, a field, or a getter or lookup that is called again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    Local(u32),
    Field(u64),
    Expression(u64),
}

/// Sorted by slot, each with code that names it. A slot that is not listed has not been touched.
pub(super) type State<'t> = Rc<Vec<(Slot, Node<'t>, Value<'t>)>>;

pub(super) struct Values<'u, 't>(pub &'u Unit<'t>);

/// The expression whose value a node has: within parentheses, a cast or an assignment.
pub(crate) fn bare(node: Node<'_>) -> Node<'_> {
    match node.kind() {
        Kind::Parenthesized => node.parts().next().map_or(node, bare),
        Kind::Cast => node.child(Role::Value).map_or(node, bare),
        Kind::Assignment if node.operator() == "=" => node.child(Role::Left).unwrap_or(node),
        _ => node,
    }
}

fn remember<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_REMEMBERED && !list.contains(&item) {
        list.push(item);
    }
}

fn common<T: Copy + PartialEq>(a: &[T], b: &[T]) -> Vec<T> {
    a.iter().copied().filter(|item| b.contains(item)).collect()
}

impl<'t> Value<'t> {
    fn null(origin: Node<'t>) -> Self {
        let (reasons, guards, calls) = Default::default();
        Self::Null(Rc::new(Null { origin, is_certain: true, reasons, guards, calls }))
    }

    pub fn is_never_null(&self) -> bool {
        matches!(self, Self::NotNull | Self::Dereferenced(_) | Self::Constant(_))
    }

    pub fn is_always_null(&self) -> bool {
        matches!(self, Self::Null(null) if null.is_certain)
    }

    /// `None` is a slot that one path has not touched.
    pub(super) fn join(&self, other: Option<&Self>) -> Self {
        match (self, other) {
            (a, Some(b)) if a == b => a.clone(),
            (Self::Null(a), Some(Self::Null(b))) => {
                let first = if a.origin.index() <= b.origin.index() { a } else { b };
                let is_same = a.origin == b.origin;
                Self::Null(Rc::new(Null {
                    origin: first.origin,
                    is_certain: a.is_certain && b.is_certain,
                    reasons: if is_same { common(&a.reasons, &b.reasons) } else { first.reasons.clone() },
                    guards: if is_same { common(&a.guards, &b.guards) } else { first.guards.clone() },
                    calls: if is_same { common(&a.calls, &b.calls) } else { first.calls.clone() },
                }))
            }
            (Self::Null(null), _) | (_, Some(Self::Null(null))) => {
                Self::Null(Rc::new(Null { is_certain: false, ..Null::clone(null) }))
            }
            (
                Self::Untested { source: a, passed_to: first },
                Some(Self::Untested { source: b, passed_to: second }),
            ) => {
                let mut passed_to = first.clone();
                second.iter().for_each(|call| remember(&mut passed_to, *call));
                Self::Untested { source: if a.index() <= b.index() { *a } else { *b }, passed_to }
            }
            // One path has tested it, and the author may know when the other is taken.
            (untested @ Self::Untested { .. }, None | Some(Self::Dereferenced(_) | Self::Constant(_)))
            | (Self::Dereferenced(_) | Self::Constant(_), Some(untested @ Self::Untested { .. })) => {
                untested.clone()
            }
            (Self::Constant(a), Some(Self::Constant(b))) if a.hash() == b.hash() => self.clone(),
            (Self::Dereferenced(a), Some(Self::Dereferenced(b))) => {
                Self::Dereferenced(if a.index() <= b.index() { *a } else { *b })
            }
            (a, Some(b)) if a.is_never_null() && b.is_never_null() => Self::NotNull,
            _ => Self::Unknown,
        }
    }
}

impl<'t> Values<'_, 't> {
    pub fn slot(&self, node: Node<'t>) -> Option<Slot> {
        let node = bare(node);
        let is_on_this = || node.child(Role::Object).is_some_and(|object| object.kind() == Kind::This);
        match node.kind() {
            Kind::Name => Some(match self.0.variable(node).filter(|variable| !variable.is_field()) {
                Some(local) => Slot::Local(local.name.index()),
                None => Slot::Field(node.hash()),
            }),
            Kind::FieldAccess if is_on_this() => Some(Slot::Field(node.child(Role::Name)?.hash())),
            Kind::FieldAccess | Kind::Call | Kind::Index => {
                let words = node.leaves().filter(|leaf| leaf.text() != "." && leaf.kind() != Kind::This);
                Some(Slot::Expression(words.fold(0, |hash, word| hash.rotate_left(7) ^ word.hash())))
            }
            _ => None,
        }
    }

    pub fn value(&self, state: &State<'t>, node: Node<'t>) -> Value<'t> {
        let node = bare(node);
        let known = || self.slot(node).and_then(|slot| get(state, slot)).cloned();
        match node.kind() {
            Kind::Null => Value::null(node),
            kind if kind.is_literal() => Value::Constant(node),
            Kind::New | Kind::NewArray | Kind::This | Kind::Lambda | Kind::Binary => Value::NotNull,
            Kind::Call | Kind::FieldAccess if matches!(self.slot(node), Some(Slot::Expression(_))) => {
                known().unwrap_or(Value::Untested { source: node, passed_to: Vec::new() })
            }
            _ => known().unwrap_or(Value::Unknown),
        }
    }

    fn assign(&self, state: &mut State<'t>, target: Node<'t>, source: Option<Node<'t>>) {
        let Some(slot) = self.slot(target) else { return };
        let value = match source.map(|source| (bare(source).kind(), self.value(state, source))) {
            // A copy of something that was found null says nothing of the copy's own uses.
            Some((kind, Value::Null(_))) if kind != Kind::Null => Value::Unknown,
            Some((_, Value::Dereferenced(_))) | None => Value::Unknown,
            Some((_, value)) => value,
        };
        let name = bare(target).leaves().last().map_or(0, Node::hash);
        let is_stale = |(other, code, _): &(Slot, Node<'t>, Value<'t>)| {
            matches!(other, Slot::Expression(_)) && code.leaves().any(|leaf| leaf.hash() == name)
        };
        change(state, is_stale, |value| *value = Value::Unknown);
        // Whoever tests the copy has tested the original.
        if let Some(source) = source.map(bare).filter(|source| source.kind() == Kind::Name)
            && matches!(self.value(state, source), Value::Untested { .. } | Value::Null(_))
        {
            self.set(state, source, Value::Unknown);
        }
        // Another thread or method may change a field at any time.
        let is_lasting = matches!(slot, Slot::Local(_)) || !matches!(value, Value::Constant(_));
        self.set(state, target, if is_lasting { value } else { Value::NotNull });
    }

    fn set(&self, state: &mut State<'t>, node: Node<'t>, value: Value<'t>) {
        let Some(slot) = self.slot(node) else { return };
        match state.binary_search_by_key(&slot, |(slot, ..)| *slot) {
            Ok(position) if state[position].2 == value => {}
            Ok(position) => Rc::make_mut(state)[position].2 = value,
            Err(position) => Rc::make_mut(state).insert(position, (slot, bare(node), value)),
        }
    }

    fn dereference(&self, state: &mut State<'t>, object: Node<'t>) {
        let is_variable = matches!(self.slot(object), Some(Slot::Local(_) | Slot::Field(_)));
        let is_class = bare(object).kind() == Kind::Name && object.text().starts_with(char::is_uppercase);
        if is_variable && !is_class && !self.value(state, object).is_never_null() {
            self.set(state, object, Value::Dereferenced(object));
        }
    }

    fn call(&self, state: &mut State<'t>, call: Node<'t>) {
        if is_logging(call) {
            return;
        }
        let passed = Vec::from_iter(call.arguments().filter_map(|argument| self.slot(argument)));
        let receiver =
            call.child(Role::Object).filter(|object| !matches!(object.kind(), Kind::This | Kind::Super));
        let is_statement = call.parent_kind() == Kind::ExpressionStatement;
        // A method of this class may assign any field, and a command to an object may change what its getters give.
        let may_change = |(slot, code, _): &(Slot, Node<'t>, Value<'t>)| match slot {
            Slot::Local(_) => false,
            Slot::Field(_) => {
                call.kind() != Kind::New && receiver.is_none()
                    || call.name().contains("ait")
                    || call.name() == "sleep"
            }
            Slot::Expression(_) => is_statement && *code != call,
        };
        change(state, may_change, |value| {
            if matches!(value, Value::Null(_) | Value::Dereferenced(_)) {
                *value = Value::Unknown;
            }
        });
        change(
            state,
            |(slot, _, value)| match value {
                Value::Null(null) => passed.contains(slot) || null.is_certain && is_statement,
                Value::Untested { .. } => passed.contains(slot),
                _ => false,
            },
            |value| match value {
                Value::Null(null) => remember(&mut Rc::make_mut(null).calls, call),
                Value::Untested { passed_to, .. } => remember(passed_to, call),
                _ => {}
            },
        );
        if is_assertion(call)
            || ["require", "check", "verify", "validate", "ensure"]
                .iter()
                .any(|verb| call.name().starts_with(verb))
        {
            for argument in call.arguments().flat_map(Node::descendants).filter(|part| part.is_expression()) {
                if !self.value(state, argument).is_never_null() {
                    self.set(state, argument, Value::Unknown);
                }
            }
        }
    }

    /// What a condition comes to, where the values in it decide that.
    pub fn outcome(&self, state: &State<'t>, condition: Node<'t>) -> Option<bool> {
        if let Some(test) = null_test(condition) {
            return match self.value(state, test.subject) {
                value if value.is_always_null() => Some(test.if_null),
                // A field that was used may be null again by now, and people do test what they have used.
                Value::Constant(_) if test.is_exact => Some(!test.if_null),
                _ => None,
            };
        }
        let constant = |node: Node<'t>| match self.value(state, node) {
            Value::Constant(literal) => Some(literal),
            _ => None,
        };
        let number =
            |role| constant(condition.child(role)?)?.text().trim_end_matches(['l', 'L']).parse::<i64>().ok();
        if condition.kind() != Kind::Binary {
            return constant(condition)?.text().parse().ok();
        }
        let order = number(Role::Left)?.cmp(&number(Role::Right)?);
        Some(match condition.operator() {
            "==" => order.is_eq(),
            "!=" => order.is_ne(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            _ => return None,
        })
    }

    fn assume(&self, state: &mut State<'t>, condition: Node<'t>, outcome: bool) {
        if condition.kind() == Kind::ForEach {
            condition.child(Role::Value).into_iter().for_each(|values| self.dereference(state, values));
            condition.child(Role::Name).into_iter().for_each(|element| self.assign(state, element, None));
        }
        take_branch(state, condition, outcome);
        let Some(test) = null_test(condition) else {
            // Any other question about a value may be a test of it.
            let asked = condition
                .arguments()
                .chain(condition.child(Role::Left).filter(|_| condition.kind() != Kind::Binary));
            for subject in asked.filter(|_| condition.kind() != Kind::New) {
                if matches!(self.value(state, subject), Value::Untested { .. }) {
                    self.set(state, subject, Value::Unknown);
                }
            }
            return;
        };
        let value = match self.value(state, test.subject) {
            known if known.is_always_null() => return,
            _ if outcome != test.if_null => Value::NotNull,
            known if known.is_never_null() => Value::NotNull,
            _ if test.is_exact => Value::null(condition),
            _ if condition.kind() == Kind::InstanceOf => Value::Unknown,
            _ => Value::null(condition).join(None),
        };
        self.set(state, test.subject, value);
    }
}

fn get<'s, 't>(state: &'s State<'t>, slot: Slot) -> Option<&'s Value<'t>> {
    state.binary_search_by_key(&slot, |(slot, ..)| *slot).ok().map(|position| &state[position].2)
}

/// Copies the state only if there is something to change.
fn change<'t>(
    state: &mut State<'t>,
    applies: impl Fn(&(Slot, Node<'t>, Value<'t>)) -> bool,
    mut change: impl FnMut(&mut Value<'t>),
) {
    if state.iter().any(&applies) {
        Rc::make_mut(state).iter_mut().filter(|entry| applies(entry)).for_each(|(.., value)| change(value));
    }
}

fn take_branch<'t>(state: &mut State<'t>, condition: Node<'t>, outcome: bool) {
    change(
        state,
        |(.., value)| matches!(value, Value::Null(_)),
        |value| {
            if let Value::Null(null) = value {
                let null = Rc::make_mut(null);
                remember(
                    if null.is_certain { &mut null.reasons } else { &mut null.guards },
                    (condition, outcome),
                );
            }
        },
    );
}

impl<'t> Analysis<'t> for Values<'_, 't> {
    type State = State<'t>;

    fn transfer(&self, step: Step<'t>, before: &State<'t>) -> Option<State<'t>> {
        let mut state = Rc::clone(before);
        match step {
            Step::Assume(condition, outcome) => {
                if self.outcome(before, condition) == Some(!outcome) {
                    return None;
                }
                self.assume(&mut state, condition, outcome);
            }
            Step::Throws(node) => take_branch(&mut state, node, false),
            Step::Begin(node) if node.kind() == Kind::Synchronized => {
                // What was found before taking the lock is tested again under it.
                change(
                    &mut state,
                    |(slot, ..)| !matches!(slot, Slot::Local(_)),
                    |value| *value = Value::Unknown,
                );
            }
            Step::Done(node) => match node.kind() {
                Kind::Declarator | Kind::Resource => node
                    .child(Role::Name)
                    .into_iter()
                    .for_each(|name| self.assign(&mut state, name, node.child(Role::Value))),
                Kind::Assignment => {
                    let source = node.child(Role::Right).filter(|_| node.operator() == "=");
                    let target = node.child(Role::Left)?;
                    target
                        .child(Role::Object)
                        .into_iter()
                        .for_each(|object| self.dereference(&mut state, object));
                    self.assign(&mut state, target, source);
                }
                Kind::Update => self.assign(&mut state, node.parts().next()?, None),
                Kind::Call | Kind::New | Kind::ConstructorCall | Kind::FieldAccess | Kind::Index => {
                    node.child(Role::Object)
                        .into_iter()
                        .for_each(|object| self.dereference(&mut state, object));
                    if node.child(Role::Arguments).is_some() {
                        self.call(&mut state, node);
                    }
                }
                // A test whose answer is kept, as in `boolean isMissing = x == null`, is acted on somewhere.
                Kind::Binary | Kind::InstanceOf if !is_branched_on(node) => {
                    if let Some(test) = null_test(node) {
                        self.set(&mut state, test.subject, Value::Unknown);
                    }
                }
                _ => {}
            },
            _ => {}
        }
        Some(state)
    }

    fn join(&self, a: &State<'t>, b: &State<'t>) -> State<'t> {
        if Rc::ptr_eq(a, b) {
            return Rc::clone(a);
        }
        let (mut all, mut others) = (Vec::with_capacity(a.len().max(b.len())), b.iter().peekable());
        let alone = |(slot, code, value): &(Slot, Node<'t>, Value<'t>)| (*slot, *code, value.join(None));
        for (slot, code, value) in a.iter() {
            all.extend(std::iter::from_fn(|| others.next_if(|other| other.0 < *slot)).map(alone));
            all.push((
                *slot,
                *code,
                value.join(others.next_if(|other| other.0 == *slot).map(|other| &other.2)),
            ));
        }
        all.extend(others.map(alone));
        Rc::new(all)
    }
}

/// Whether the graph has a branch on an expression.
fn is_branched_on(node: Node<'_>) -> bool {
    node.role() == Role::Condition
        || node.parent().is_some_and(|outer| match outer.operator() {
            "&&" | "||" => true,
            "!" => is_branched_on(outer),
            _ => outer.kind() == Kind::Assert || outer.kind() == Kind::Parenthesized && is_branched_on(outer),
        })
}
