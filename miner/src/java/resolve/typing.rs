//! The type of an expression, and the type that its place expects.

use smol_str::{SmolStr, format_smolstr};

use super::declarations::declared_type;
use super::scope::Variable;
use super::types::{STRING, Type, dimensions};
use super::unit::{Meaning, Unit};
use crate::java::syntax::tree::{Kind, Node, Role};

/// One type can depend on another without any nesting, as in `var a = b; var c = a;`.
const MAX_INFERENCES: usize = 200;

impl<'t> Unit<'t> {
    /// `None` where the type is not known, and for the name of a class.
    pub fn type_of(&self, node: Node<'t>) -> Option<Type> {
        if let Some(known) = self.types.borrow().get(&node.index()) {
            return known.clone();
        }
        // The placeholder ends cycles such as `var a = a;`.
        self.types.borrow_mut().insert(node.index(), None);
        let depth = self.inferences.replace(self.inferences.get() + 1);
        let found = (depth < MAX_INFERENCES).then(|| self.infer_type(node)).flatten().and_then(Type::known);
        self.inferences.set(depth);
        self.types.borrow_mut().insert(node.index(), found.clone());
        found
    }

    fn infer_type(&self, node: Node<'t>) -> Option<Type> {
        let of = |role: Role| self.type_of(node.child(role)?);
        let named = |name: &str| Some(Type::named(name));
        match node.kind() {
            Kind::String => named(STRING),
            Kind::Character => named("char"),
            Kind::Integer => named(if node.text().ends_with(['l', 'L']) { "long" } else { "int" }),
            Kind::Float => named(if node.text().ends_with(['f', 'F']) { "float" } else { "double" }),
            Kind::Boolean | Kind::InstanceOf => named("boolean"),
            Kind::Null => named("null"),
            Kind::This => self.enclosing_types(node).into_iter().next(),
            Kind::Super => self.hierarchy(self.enclosing_types(node).first()?).types.get(1).cloned(),
            Kind::Name => match self.meaning(node) {
                Meaning::Variable(variable) => self.variable_type(&variable),
                Meaning::Field(field) => Some(field.result),
                Meaning::Class(_) | Meaning::Unknown => None,
            },
            Kind::Parenthesized | Kind::Update => self.type_of(node.parts().next()?),
            Kind::Cast | Kind::New => Some(self.written_type(node.child(Role::Type)?)),
            Kind::NewArray => Some(self.written_type(node.child(Role::Type)?).array(dimensions(node))),
            Kind::ClassLiteral => Some(Type {
                arguments: vec![self.written_type(node.parts().next()?)],
                ..Type::named("java.lang.Class")
            }),
            Kind::Index => of(Role::Object)?.element(),
            Kind::Assignment => of(Role::Left),
            Kind::Unary if node.operator() == "!" => named("boolean"),
            Kind::Unary => promote(&of(Role::Value)?, &Type::named("int")),
            Kind::Binary => self.binary_type(node),
            Kind::Ternary => match (of(Role::Then)?, of(Role::Else)?) {
                (first, second) if first.is("null") => Some(second.boxed()),
                (first, second) if second.is("null") => Some(first.boxed()),
                (first, second) if first.name == second.name => Some(first),
                (first, second) => promote(&first, &second),
            },
            Kind::FieldAccess
                if node.name() == "length" && of(Role::Object).is_some_and(|array| array.dimensions > 0) =>
            {
                named("int")
            }
            Kind::Call if node.name() == "getClass" && node.arguments().next().is_none() => {
                named("java.lang.Class")
            }
            Kind::Call if node.name() == "toString" && node.arguments().next().is_none() => named(STRING),
            Kind::Call
                if node.name() == "clone" && of(Role::Object).is_some_and(|array| array.dimensions > 0) =>
            {
                of(Role::Object)
            }
            Kind::FieldAccess | Kind::Call => Some(self.callee(node)?.result),
            _ => None,
        }
    }

    fn binary_type(&self, node: Node<'t>) -> Option<Type> {
        let side = |role: Role| self.type_of(node.child(role)?);
        match node.operator() {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => Some(Type::named("boolean")),
            "<<" | ">>" | ">>>" => promote(&side(Role::Left)?, &Type::named("int")),
            "+" if [Role::Right, Role::Left]
                .into_iter()
                .any(|role| side(role).is_some_and(|each| each.is(STRING))) =>
            {
                Some(Type::named(STRING))
            }
            _ => promote(&side(Role::Left)?, &side(Role::Right)?),
        }
    }

    pub fn variable_type(&self, variable: &Variable<'t>) -> Option<Type> {
        let declaration = variable.declaration;
        let written = match declaration.kind() {
            Kind::Lambda | Kind::Parameters => return self.lambda_parameter_type(variable),
            Kind::InstanceOf => Type::written(declaration.child(Role::Right)?),
            Kind::TypePattern => Type::written(declaration.parts().find(|part| part.kind().is_type())?),
            Kind::CatchParameter => {
                let mut caught = declaration.child_of_kind(Kind::CatchTypes)?.parts();
                let first = Type::written(caught.next()?);
                if caught.next().is_some() { Type::named("java.lang.Throwable") } else { first }
            }
            _ => declared_type(declaration, variable.name.parent()?),
        };
        if !is_inferred(&written.name) {
            return self.resolve_at(&written, variable.name).known();
        }
        if declaration.kind() != Kind::ForEach {
            return self.type_of(variable.initializer()?);
        }
        self.element_of(&self.type_of(declaration.child(Role::Value)?)?)
    }

    /// What a for-each loop gets from an array or an `Iterable`.
    pub fn element_of(&self, iterated: &Type) -> Option<Type> {
        iterated
            .element()
            .or_else(|| self.as_supertype(iterated, "java.lang.Iterable")?.arguments.pop()?.known())
    }

    /// How a value is used, in a word that can be compared between places.
    pub fn context_of(&self, node: Node<'t>) -> SmolStr {
        if let Some(expected) = self.expected_type(node) {
            return format_smolstr!("{expected}");
        }
        match (node.receiver_of(), node.passed_to()) {
            (Some(call), _) => format_smolstr!(".{}()", call.name()),
            (_, Some(call)) => format_smolstr!("{}(_)", call.callee_name()),
            _ => SmolStr::default(),
        }
    }

    /// The type that an initializer, assignment, `return`, argument or condition must have.
    pub fn expected_type(&self, node: Node<'t>) -> Option<Type> {
        let parent = node.parent()?;
        match (parent.kind(), node.role()) {
            (_, Role::Condition) if parent.kind() != Kind::Switch => Some(Type::named("boolean")),
            (Kind::Unary | Kind::Binary, _) if matches!(parent.operator(), "!" | "&&" | "||") => {
                Some(Type::named("boolean"))
            }
            (Kind::Parenthesized | Kind::Ternary, _) => self.expected_type(parent),
            (Kind::Declarator | Kind::Resource, Role::Value) => {
                let variable = self.variable(parent.child(Role::Name)?)?;
                let inferred = is_inferred(variable.declaration.child(Role::Type)?.text());
                self.variable_type(variable).filter(|_| !inferred)
            }
            (Kind::Assignment, Role::Right) if parent.operator() == "=" => {
                self.type_of(parent.child(Role::Left)?)
            }
            (Kind::Return, _) => {
                let function =
                    node.ancestors().find(|each| matches!(each.kind(), Kind::Method | Kind::Lambda))?;
                self.written_type(function.child(Role::Type)?).known()
            }
            (Kind::Throw, _) => Some(Type::named("java.lang.Throwable")),
            (Kind::Arguments, _) => {
                let position = parent.parts().position(|argument| argument == node)?;
                let call = parent.parent().filter(|call| call.kind().is_invocation())?;
                self.callee(call)?.parameter(position)?.known()
            }
            _ => None,
        }
    }
}

/// Binary numeric promotion; two booleans stay boolean.
fn promote(left: &Type, right: &Type) -> Option<Type> {
    let sides = [left.unboxed(), right.unboxed(), Type::named("int")];
    sides.iter().all(Type::is_primitive).then(|| sides.into_iter().max_by_key(Type::rank))?
}

/// `val` is Lombok's.
fn is_inferred(written: &str) -> bool {
    matches!(written, "var" | "val")
}
