//! Supertypes, assignability, and which method or field a use refers to.

use std::rc::Rc;

use smol_str::SmolStr;

use super::declarations::{CONSTRUCTOR, Marks, Member, Visibility};
use super::types::{OBJECT, Type};
use super::unit::{ClassRef, Unit, resolve, split_package};
use crate::java::syntax::tree::{Kind, Node, Role};

/// Real hierarchies are far smaller; the cap ends cycles in code that does not compile.
const MAX_SUPERTYPES: usize = 64;

/// A type and its supertypes, nearest first.
pub(super) struct Hierarchy {
    pub types: Vec<Type>,
    /// Every class in it is known, so what is not found there does not exist.
    pub complete: bool,
}

/// A method, constructor or field, with the types that it has at one use.
#[derive(Clone)]
pub(crate) struct Callee {
    pub owner: SmolStr,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// The declared result is a type variable, as in a container's `get`.
    pub is_generic: bool,
    pub throws: Vec<Type>,
    /// Deprecation and release include those of the class.
    pub marks: Marks,
    pub(super) varargs: bool,
}

impl Callee {
    /// The JDK documents the methods that return null, so silence there is a promise.
    pub fn is_never_null(&self) -> bool {
        self.owner.starts_with("java.") && !self.marks.nullable && !self.is_generic
    }

    /// The parameter that the argument at `position` fills.
    pub fn parameter(&self, position: usize) -> Option<Type> {
        match self.varargs && position + 1 >= self.parameters.len() {
            true => self.parameters.last()?.element(),
            false => self.parameters.get(position).cloned(),
        }
    }
}

impl<'t> Unit<'t> {
    pub(super) fn hierarchy(&self, of: &Type) -> Rc<Hierarchy> {
        if let Some(known) = self.hierarchies.borrow().get(of) {
            return Rc::clone(known);
        }
        let found = Rc::new(self.climb(of));
        self.hierarchies.borrow_mut().insert(of.clone(), Rc::clone(&found));
        found
    }

    fn climb(&self, of: &Type) -> Hierarchy {
        let mut types = if of.dimensions == 0 { vec![of.clone()] } else { Vec::new() };
        let (mut next, mut complete) = (0, true);
        while let Some(current) = types.get(next).cloned().filter(|_| next < MAX_SUPERTYPES) {
            next += 1;
            let Some(class) = self.class(&current.name) else {
                // The JDK's table leaves out a few marker interfaces, which add nothing.
                complete &= next > 1 && current.name.starts_with("java.");
                continue;
            };
            for written in &class.get().supertypes {
                let supertype = self.resolve_in(&class, &current, written, &[]);
                if !types.iter().any(|seen| seen.name == supertype.name) {
                    types.push(supertype);
                }
            }
        }
        if !types.iter().any(|seen| seen.is(OBJECT)) {
            types.push(Type::named(OBJECT));
        }
        Hierarchy { types, complete }
    }

    /// Resolves a type written in `class`, given the type arguments of `instance`.
    fn resolve_in(
        &self,
        class: &ClassRef,
        instance: &Type,
        written: &Type,
        inferred: &[(SmolStr, Type)],
    ) -> Type {
        resolve(written, &|name| {
            if let Some((_, bound)) = inferred.iter().find(|(variable, _)| variable == name) {
                return Some(bound.clone());
            }
            match class.get().type_parameters.iter().position(|variable| variable == name) {
                Some(position) => instance.arguments.get(position).cloned(),
                None => self.class_named_in(&class.file, name).map(Type::of),
            }
        })
    }

    /// `of` seen as its supertype `name`, with that supertype's type arguments.
    pub fn as_supertype(&self, of: &Type, name: &str) -> Option<Type> {
        if of.is(name) {
            return Some(of.clone());
        }
        self.hierarchy(of).types.iter().find(|supertype| supertype.is(name)).cloned()
    }

    /// Whether a value of one type can be given where the other is expected, if that can be told.
    pub fn is_assignable(&self, from: &Type, to: &Type) -> Option<bool> {
        if from.is("void") {
            return Some(false);
        }
        if to.is(OBJECT) || from.name != "?" && (&from.name, from.dimensions) == (&to.name, to.dimensions) {
            return Some(true);
        }
        if from.is("?") || to.is("?") {
            return None;
        }
        if from.is("null") {
            return Some(!to.is_primitive());
        }
        if let Some(wide) = to.rank() {
            let widens =
                |narrow: usize| narrow == wide || narrow < wide && !to.is("boolean") && !to.is("char");
            return Some(from.unboxed().rank().is_some_and(widens));
        }
        match (from.element(), to.element()) {
            (Some(from), Some(to)) if from.is_primitive() || to.is_primitive() => Some(false),
            (Some(from), Some(to)) => self.is_assignable(&from, &to),
            (Some(_), None) => Some(to.is("java.io.Serializable") || to.is("java.lang.Cloneable")),
            (None, Some(_)) => Some(false),
            (None, None) => {
                let hierarchy = self.hierarchy(&from.boxed());
                let found = hierarchy.types.iter().any(|supertype| supertype.name == to.name);
                let is_final = to.is(super::types::STRING) || to.unboxed().is_primitive();
                (found || hierarchy.complete || is_final).then_some(found)
            }
        }
    }

    /// Whether a type has a method or field of this name, if that can be told.
    pub fn has_member(&self, owner: &Type, name: &str) -> Option<bool> {
        let hierarchy = self.hierarchy(owner);
        let mut classes = hierarchy.types.iter().filter_map(|each| self.class(&each.name));
        let found = classes.clone().any(|class| !class.get().named(name).is_empty());
        (found || hierarchy.complete && !classes.any(|class| class.get().has_hidden_members)).then_some(found)
    }

    /// The class that a type's first member of this name gives.
    pub fn result_class(&self, owner: &Type, name: &str) -> Option<SmolStr> {
        self.hierarchy(owner).types.iter().find_map(|each| {
            let class = self.class(&each.name)?;
            let member = class.get().named(name).first()?;
            self.class_named_in(&class.file, &member.result.name)
        })
    }

    /// The most general supertype that declares a method, which is what a rule is about.
    pub fn declaring_type(&self, receiver: &Type, name: &str, arity: usize) -> Type {
        let declares = |supertype: &Type| {
            self.class(&supertype.name).is_some_and(|class| {
                let fits = |member: &Member| member.parameters.as_ref().is_some_and(|p| p.len() == arity);
                class.get().named(name).iter().any(fits)
            })
        };
        // Everything has `equals` and `toString`, but a rule about one class's is not about all.
        let hierarchy = self.hierarchy(receiver);
        let mut supertypes = hierarchy.types.iter().filter(|each| !each.is(OBJECT)).rev();
        supertypes
            .find(|each| declares(each))
            .filter(|_| receiver.dimensions == 0)
            .unwrap_or(receiver)
            .clone()
    }

    pub(super) fn field_of(&self, owner: &Type, name: &str) -> Option<Callee> {
        self.hierarchy(owner).types.iter().find_map(|instance| {
            let class = self.class(&instance.name)?;
            let field = class.get().named(name).iter().find(|member| member.parameters.is_none())?;
            Some(self.instantiate(&class, instance, field, &[]))
        })
    }

    /// The call is to an overload whose last argument stands in for a missing value.
    pub fn takes_default(&self, call: Node<'t>) -> bool {
        let last = call.arguments().skip(1).last().and_then(|argument| self.type_of(argument));
        let (Some(last), Some(callee), Some(receiver)) = (last, self.callee(call), self.receiver_type(call))
        else {
            return false;
        };
        let has_shorter = |class: ClassRef| {
            let is_shorter = |member: &Member| {
                member.parameters.as_ref().is_some_and(|others| others.len() + 1 == callee.parameters.len())
            };
            class.get().named(call.name()).iter().any(is_shorter)
        };
        last.name == callee.result.name
            && self
                .hierarchy(&receiver)
                .types
                .iter()
                .filter_map(|each| self.class(&each.name))
                .any(has_shorter)
    }

    /// The `close()` of a resource of this type.
    pub fn close_of(&self, resource: &Type) -> Option<Callee> {
        self.hierarchy(resource).types.iter().find_map(|instance| {
            let class = self.class(&instance.name)?;
            let close = class.get().named("close").first()?;
            Some(self.instantiate(&class, instance, close, &[]))
        })
    }

    /// The type in which a call or `new` looks for its method or constructor.
    pub fn receiver_type(&self, call: Node<'t>) -> Option<Type> {
        if call.kind() == Kind::New {
            return self.written_type(call.child(Role::Type)?).known();
        }
        let Some(object) = call.child(Role::Object) else {
            let mut owners =
                self.enclosing_types(call).into_iter().chain(self.static_import_owners(call.name()));
            return owners.find(|owner| self.has_member(owner, call.name()) == Some(true));
        };
        self.type_of(object).or_else(|| self.class_of_qualifier(object).map(|name| Type::named(&name)))
    }

    /// The overloads that could take a call's arguments, those that surely do first.
    pub(super) fn overloads(&self, call: Node<'t>, receiver: &Type) -> Vec<(Callee, bool)> {
        let is_new = call.kind() != Kind::Call;
        let name = if is_new { CONSTRUCTOR } else { call.name() };
        let arguments: Vec<Type> =
            call.arguments().map(|node| self.type_of(node).unwrap_or_else(Type::unknown)).collect();
        let hierarchy = (!is_new).then(|| self.hierarchy(receiver));
        let owners = hierarchy.as_ref().map_or(std::slice::from_ref(receiver), |hierarchy| &hierarchy.types);
        let mut found: Vec<(Callee, bool)> = Vec::new();
        for instance in owners {
            let Some(class) = self.class(&instance.name) else { continue };
            for member in class.get().named(name) {
                let Some(parameters) = &member.parameters else { continue };
                if parameters.len() != arguments.len()
                    && !(member.varargs && arguments.len() + 1 >= parameters.len())
                {
                    continue;
                }
                let callee = self.instantiate(&class, instance, member, &arguments);
                let overridden = found.iter().any(|(nearer, _)| {
                    nearer.owner != callee.owner && nearer.parameters == callee.parameters
                });
                let mut fits = (call.arguments().zip(&arguments).enumerate())
                    .map(|(position, (node, argument))| self.accepts(&callee, position, node, argument));
                let is_certain = fits.try_fold(true, |is_certain, fit| {
                    (fit != Some(false)).then_some(is_certain && fit.is_some())
                });
                found.extend(is_certain.filter(|_| !overridden).map(|is_certain| (callee, is_certain)));
            }
        }
        let distance = |callee: &Callee| {
            let exact = callee
                .parameters
                .iter()
                .zip(&arguments)
                .filter(|(a, b)| (&a.name, a.dimensions) == (&b.name, b.dimensions));
            // An array fits `of(T...)` more closely than `of(T)`.
            let takes_array = callee.parameters.last().zip(arguments.last()).is_some_and(|(own, given)| {
                own.dimensions > 0
                    && own.dimensions == given.dimensions
                    && !given.element().is_some_and(|each| each.is_primitive())
            });
            (
                callee.phase(&arguments),
                !(callee.varargs && takes_array && name == "of"),
                callee.varargs,
                arguments.len() - exact.count(),
                callee.parameters.iter().filter(|p| p.is(OBJECT)).count(),
            )
        };
        found.sort_by_cached_key(|(callee, certain)| (!certain, distance(callee)));
        found
    }

    fn accepts(&self, callee: &Callee, position: usize, node: Node<'t>, argument: &Type) -> Option<bool> {
        let parameter = callee.parameter(position)?;
        if matches!(node.kind(), Kind::Lambda | Kind::MethodReference) {
            let never =
                parameter.is_primitive() || parameter.dimensions > 0 || parameter.is(super::types::STRING);
            return never.then_some(false);
        }
        if parameter.is("?") {
            return Some(true);
        }
        let as_array = callee.varargs && position + 1 == callee.parameters.len() && argument.dimensions > 0;
        self.is_assignable(argument, if as_array { &callee.parameters[position] } else { &parameter })
            .map(|fits| fits || as_array && parameter.is(OBJECT))
    }

    /// What a call, `new` or field access refers to. Where overloads cannot be told apart, this is
    /// what they have in common.
    pub fn callee(&self, node: Node<'t>) -> Option<Callee> {
        if let Some(known) = self.callees.borrow().get(&node.index()) {
            return known.clone();
        }
        let found = self.find_callee(node);
        self.callees.borrow_mut().insert(node.index(), found.clone());
        found
    }

    fn find_callee(&self, node: Node<'t>) -> Option<Callee> {
        let receiver = self.receiver_type(node)?;
        if node.kind() == Kind::FieldAccess {
            return self.field_of(&receiver, node.name());
        }
        let mut overloads = self.overloads(node, &receiver).into_iter();
        let (mut best, certain) = overloads.next()?;
        for (other, _) in overloads.filter(|_| !certain) {
            if (&other.result.name, other.result.dimensions) != (&best.result.name, best.result.dimensions) {
                best.result = Type::unknown();
            }
            for (mine, theirs) in best.parameters.iter_mut().zip(&other.parameters) {
                if mine != theirs {
                    *mine = Type::unknown();
                }
            }
            best.marks.deprecated &= other.marks.deprecated;
            best.marks.nullable &= other.marks.nullable;
            best.marks.since = best.marks.since.min(other.marks.since);
        }
        Some(best)
    }

    fn instantiate(&self, class: &ClassRef, instance: &Type, member: &Member, arguments: &[Type]) -> Callee {
        let written = member.parameters.as_deref().unwrap_or_default();
        let open: Vec<(SmolStr, Type)> =
            member.type_parameters.iter().map(|name| (name.clone(), Type::unknown())).collect();
        let inferred: Vec<(SmolStr, Type)> = (member.type_parameters.iter())
            .map(|name| {
                let bound = written
                    .iter()
                    .zip(arguments)
                    .find_map(|(parameter, argument)| infer(name, parameter, argument));
                (name.clone(), bound.unwrap_or_else(Type::unknown))
            })
            .collect();
        let own = class.get();
        Callee {
            owner: own.name.clone(),
            parameters: written
                .iter()
                .map(|parameter| self.resolve_in(class, instance, parameter, &open))
                .collect(),
            result: self.resolve_in(class, instance, &member.result, &inferred),
            is_generic: own.type_parameters.contains(&member.result.name)
                || member.type_parameters.contains(&member.result.name),
            throws: member
                .throws
                .iter()
                .map(|thrown| self.resolve_in(class, instance, thrown, &open))
                .collect(),
            marks: Marks {
                deprecated: member.marks.deprecated || own.marks.deprecated,
                since: member.marks.since.max(own.marks.since),
                ..member.marks
            },
            varargs: member.varargs,
        }
    }

    pub(super) fn can_access(&self, owner: &str, visibility: Visibility, at: Node<'t>) -> bool {
        let same_package = split_package(owner).0 == self.declarations.package;
        match visibility {
            Visibility::Public => true,
            Visibility::Package => same_package,
            Visibility::Private => self
                .enclosing_types(at)
                .iter()
                .any(|class| split_package(&class.name) == split_package(owner)),
            Visibility::Protected => {
                same_package
                    || self.enclosing_types(at).iter().any(|class| self.as_supertype(class, owner).is_some())
            }
        }
    }
}

/// What one argument says about a method's type variable: `T` from a `T`, `T[]` or `Class<T>`.
fn infer(variable: &str, parameter: &Type, argument: &Type) -> Option<Type> {
    if parameter.name == variable {
        let dimensions = argument.dimensions.saturating_sub(parameter.dimensions);
        return Type { dimensions, ..argument.clone() }.boxed().known().filter(|bound| !bound.is("null"));
    }
    let pairs = (parameter.arguments.len() == argument.arguments.len())
        .then(|| parameter.arguments.iter().zip(&argument.arguments));
    pairs?.find_map(|(parameter, argument)| infer(variable, parameter, argument))
}
