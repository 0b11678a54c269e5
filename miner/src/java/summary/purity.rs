//! What evaluating an expression may do, besides giving its value.
//!
//! A name proves nothing: `issueTicket()` starts with `is`, and `buffer.getInt()` moves on. A call
//! only reads if it is one of the JDK's queries, or if its body is in sight and shows it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Summaries;
use crate::java::{Kind, Meaning, Node, Role, Type, Unit, split_package, starts_with_word};

/// From the most harmless up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    /// It has one value for good.
    Constant,
    /// It reads local variables, which no call can change.
    Local,
    Field,
    /// It makes calls that only read, or takes an element. Those can throw.
    Query,
    /// It calls something that is out of sight.
    Unknown,
    /// It assigns, creates, or calls what is known to do more than read.
    Action,
}

/// Nothing can change these, and their methods change nothing else.
const VALUES: [&str; 21] = [
    "java.lang.Boolean",
    "java.lang.Byte",
    "java.lang.CharSequence",
    "java.lang.Character",
    "java.lang.Double",
    "java.lang.Enum",
    "java.lang.Float",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Math",
    "java.lang.Number",
    "java.lang.Short",
    "java.lang.String",
    "java.math.BigDecimal",
    "java.math.BigInteger",
    "java.net.URI",
    "java.nio.charset.Charset",
    "java.nio.file.Path",
    "java.util.Locale",
    "java.util.Objects",
    "java.util.Optional",
];

/// In these packages and classes, the JDK keeps to the convention that [`QUERIES`] only read.
const CONVENTIONAL: [&str; 11] = [
    "java.io.File",
    "java.lang",
    "java.lang.reflect",
    "java.net.InetAddress",
    "java.net.InetSocketAddress",
    "java.sql.ResultSet",
    "java.util",
    "java.util.concurrent.ConcurrentHashMap",
    "java.util.concurrent.ConcurrentMap",
    "java.util.concurrent.atomic",
    "java.util.regex",
];

const QUERIES: [&str; 19] = [
    "charAt",
    "compareTo",
    "contains",
    "entrySet",
    "equals",
    "exists",
    "get",
    "group",
    "has",
    "hashCode",
    "indexOf",
    "is",
    "keySet",
    "length",
    "peek",
    "size",
    "substring",
    "toString",
    "values",
];

fn is_jdk_query(owner: &str, name: &str) -> bool {
    let package = split_package(owner).0;
    if VALUES.contains(&owner) || package == "java.time" {
        return !matches!(name, "now" | "random" | "register");
    }
    (CONVENTIONAL.contains(&owner) || CONVENTIONAL.contains(&package))
        && starts_with_word(name, &QUERIES)
        && !name.starts_with("getAnd")
        && !name.ends_with("Stream")
        && name != "getInstance"
}

/// Whether a method does nothing but return what it reads. Other files have no say in that.
pub(super) fn only_reads<'t>(unit: &Unit<'t>, body: Node<'t>) -> bool {
    let mut statements = body.parts();
    let only = statements.next().filter(|only| only.kind() == Kind::Return && statements.next().is_none());
    // A method that returns a literal is there to be overridden, by one that may do anything.
    let is_stub = |only: &Node<'t>| only.parts().any(|result| result.kind().is_literal());
    only.filter(|only| !is_stub(only)).is_some_and(|only| {
        only.descendants().all(|node| match node.kind() {
            Kind::Assignment | Kind::Update | Kind::New => false,
            Kind::Call => unit.callee(node).is_some_and(|callee| is_jdk_query(&callee.owner, node.name())),
            _ => true,
        })
    })
}

/// The class and name of each enum constant of a file, and of each static final field that is not null.
pub(super) fn constants(unit: &Unit<'_>) -> Vec<(SmolStr, SmolStr)> {
    const NEVER_NULL: [&str; 6] = ["format", "join", "name", "of", "toString", "valueOf"];
    let is_set = |value: Node<'_>| match value.kind() {
        Kind::Call => NEVER_NULL.contains(&value.name()),
        Kind::Name | Kind::FieldAccess => value.is_constant(),
        kind => !matches!(kind, Kind::Null | Kind::Ternary | Kind::Cast | Kind::Index),
    };
    let is_constant = |node: &Node<'_>| match (node.kind(), node.parent()) {
        (Kind::Declarator, Some(field)) if field.kind() == Kind::Field => {
            let is_in_interface = field.parent().is_some_and(|body| body.parent_kind() == Kind::Interface);
            (is_in_interface || field.has_modifier("static") && field.has_modifier("final"))
                && node.child(Role::Value).map(Node::without_parentheses).is_some_and(is_set)
        }
        (kind, _) => kind == Kind::EnumConstant,
    };
    let all = unit.tree.root().descendants().filter(is_constant);
    all.filter_map(|node| Some((unit.enclosing_types(node).into_iter().next()?.name, node.name().into())))
        .collect()
}

impl<'t> Unit<'t> {
    /// The most that evaluating an expression, or running a statement, may do.
    pub fn impact(&self, code: Node<'t>) -> Impact {
        let own = match code.kind() {
            // Its body runs later.
            Kind::Lambda => return Impact::Constant,
            Kind::Name | Kind::FieldAccess if self.is_settled(code) => return Impact::Constant,
            Kind::Name if !code.is_expression() || self.class_of_qualifier(code).is_some() => {
                Impact::Constant
            }
            Kind::Name if self.variable(code).is_some_and(|variable| !variable.is_field()) => Impact::Local,
            Kind::Name | Kind::FieldAccess => Impact::Field,
            Kind::Index => Impact::Query,
            Kind::Call => self.impact_of_call(code),
            Kind::Assignment | Kind::Update | Kind::New | Kind::Return | Kind::Throw | Kind::Jump => {
                return Impact::Action;
            }
            _ => Impact::Constant,
        };
        code.parts().map(|part| self.impact(part)).fold(own, Impact::max)
    }

    fn impact_of_call(&self, call: Node<'t>) -> Impact {
        let Some(callee) = self.callee(call) else { return Impact::Unknown };
        let runs_code = callee.parameters.iter().any(|each| each.name.starts_with("java.util.function."))
            || call.arguments().any(|each| matches!(each.kind(), Kind::Lambda | Kind::MethodReference));
        let (name, arity) = (call.name(), call.arguments().count());
        if callee.owner.starts_with("java.") {
            return match is_jdk_query(&callee.owner, name) && !callee.result.is("void") {
                true if runs_code => Impact::Unknown,
                true => Impact::Query,
                false => Impact::Action,
            };
        }
        let Some(all) = self.whole_summaries(&callee.owner) else { return Impact::Unknown };
        let namesakes = all.methods.iter().filter(|each| each.class == callee.owner && each.name == name);
        let written = Vec::from_iter(namesakes.clone().filter(|each| each.parameters.len() == arity));
        // What has no source is the accessor of a record, or one that Lombok makes.
        let only_reads = if written.is_empty() {
            arity == 0 && namesakes.count() == 0
        } else {
            written.iter().all(|each| each.only_reads)
        };
        if only_reads { Impact::Query } else { Impact::Unknown }
    }

    /// Whether an expression is a literal or a field whose declaration shows that it never changes
    /// and is not null. A name in capitals does not show that.
    pub fn is_settled(&self, value: Node<'t>) -> bool {
        let field = |owner: Type, name: &str| match owner.name.starts_with("java.") {
            true => value.is_constant(),
            false => self.whole_summaries(&owner.name).is_some_and(|all| {
                all.constants.iter().any(|(class, own)| *class == owner.name && own == name)
            }),
        };
        match value.kind() {
            Kind::Name if value.is_expression() => match self.meaning(value) {
                Meaning::Variable(variable) if variable.is_field() => {
                    let owner = self.enclosing_types(variable.name).into_iter().next();
                    owner.is_some_and(|owner| field(owner, value.text()))
                }
                Meaning::Variable(variable) => {
                    variable.declaration.has_modifier("final")
                        && variable.initializer().is_some_and(|given| given.kind() == Kind::String)
                }
                Meaning::Field(found) => field(Type::of(found.owner), value.text()),
                Meaning::Class(_) | Meaning::Unknown => false,
            },
            Kind::FieldAccess => {
                value.child(Role::Object).is_some_and(|object| self.impact(object) < Impact::Query)
                    && self.callee(value).is_some_and(|found| field(Type::of(found.owner), value.name()))
            }
            kind => kind.is_literal() && kind != Kind::Null || kind == Kind::ClassLiteral,
        }
    }

    /// Whether a call runs a method of this file that has a `throw`.
    pub(in crate::java) fn throws_in_file(&self, call: Node<'t>) -> bool {
        let Some(owner) = self.callee(call).map(|callee| callee.owner).filter(|owner| self.declares(owner))
        else {
            return false;
        };
        self.whole_summaries(&owner).is_some_and(|all| {
            all.methods.iter().any(|each| each.class == owner && each.name == call.name() && each.has_throw)
        })
    }

    /// This file's tree may lack the bodies of the members that no pattern can match.
    pub(super) fn whole_summaries(&self, class: &str) -> Option<Arc<Summaries>> {
        if self.declares(class) {
            let read = || Arc::new(Summaries::of_source(self.tree.text().to_owned()));
            return Some(Arc::clone(self.reread_summaries.get_or_init(read)));
        }
        let (package, top) = split_package(class);
        self.classpath.summaries(package, top)
    }
}
