//! A parsed file among its neighbours: what each name in it means.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::declarations::{Class, Declarations, Visibility, type_parameters};
use super::jdk;
use super::members::{Callee, Hierarchy};
use super::scope::{Scopes, Variable};
use super::types::{Type, is_primitive_name, simple_name};
use crate::java::syntax::convert::hash_of;
use crate::java::syntax::file::Layout;
use crate::java::syntax::tree::{Kind, Node, Role, Tree};

use crate::java::flow::Function;
use crate::java::summary::{Namesakes, Summaries};

/// The other source files that a file can see.
pub(crate) trait Classpath {
    fn has(&self, package: &str, name: &str) -> bool;
    fn find(&self, package: &str, name: &str) -> Option<Arc<Declarations>>;
    fn summaries(&self, package: &str, name: &str) -> Option<Arc<Summaries>>;

    /// The text of a top-level class's file.
    fn source(&self, _package: &str, _name: &str) -> Option<String> {
        None
    }
}

#[derive(Clone)]
pub(super) struct ClassRef {
    pub file: Arc<Declarations>,
    index: usize,
}

impl ClassRef {
    pub fn get(&self) -> &Class {
        &self.file.classes[self.index]
    }
}

/// What a simple name in an expression refers to.
pub(crate) enum Meaning<'t> {
    /// Declared in this file.
    Variable(Variable<'t>),
    /// An inherited or statically imported field.
    Field(Callee),
    Class(SmolStr),
    Unknown,
}

pub(crate) struct Unit<'t> {
    pub tree: &'t Tree,
    pub declarations: Arc<Declarations>,
    pub(in crate::java) classpath: &'t dyn Classpath,
    /// By the index of their bodies.
    pub(in crate::java) functions: RefCell<FxHashMap<u32, Option<Rc<Function<'t>>>>>,
    pub(in crate::java) summaries: OnceCell<FxHashMap<&'t str, Namesakes<'t>>>,
    /// Those of the whole text, of which the tree may be a part.
    pub(in crate::java) reread_summaries: OnceCell<Arc<Summaries>>,
    /// The files of the methods that were opened from here, by class and method. No class is this file.
    pub(in crate::java) helpers: RefCell<FxHashMap<(SmolStr, &'t str), Rc<Tree>>>,
    pub(super) mentions: OnceCell<FxHashMap<&'t str, Vec<Node<'t>>>>,
    pub(super) line_ends: OnceCell<Vec<usize>>,
    scopes: OnceCell<Scopes<'t>>,
    layout: OnceCell<Layout<'t>>,
    classes: RefCell<FxHashMap<SmolStr, Option<ClassRef>>>,
    /// What a simple name means in the file whose declarations are at an address.
    names: RefCell<FxHashMap<(usize, SmolStr), Option<SmolStr>>>,
    pub(super) hierarchies: RefCell<FxHashMap<Type, Rc<Hierarchy>>>,
    /// How many types are being inferred, each for the sake of the one before.
    pub(super) inferences: Cell<usize>,
    pub(super) types: RefCell<FxHashMap<u32, Option<Type>>>,
    pub(super) callees: RefCell<FxHashMap<u32, Option<Callee>>>,
}

impl<'t> Unit<'t> {
    pub fn new(tree: &'t Tree, classpath: &'t dyn Classpath) -> Self {
        Self::with(tree, Arc::new(Declarations::of_tree(tree, Visibility::Package)), classpath)
    }

    /// The same file among other classes.
    pub fn among(&self, classpath: &'t dyn Classpath) -> Self {
        Self::with(self.tree, Arc::clone(&self.declarations), classpath)
    }

    fn with(tree: &'t Tree, declarations: Arc<Declarations>, classpath: &'t dyn Classpath) -> Self {
        Self {
            tree,
            declarations,
            classpath,
            functions: RefCell::default(),
            summaries: OnceCell::new(),
            reread_summaries: OnceCell::new(),
            helpers: RefCell::default(),
            mentions: OnceCell::new(),
            line_ends: OnceCell::new(),
            scopes: OnceCell::new(),
            layout: OnceCell::new(),
            classes: RefCell::default(),
            names: RefCell::default(),
            hierarchies: RefCell::default(),
            inferences: Cell::new(0),
            types: RefCell::default(),
            callees: RefCell::default(),
        }
    }

    pub fn layout(&self) -> &Layout<'t> {
        self.layout.get_or_init(|| Layout::of(self.tree.text()))
    }

    pub(super) fn scopes(&self) -> &Scopes<'t> {
        self.scopes.get_or_init(|| Scopes::new(self.tree))
    }

    /// The variable of this file that a name declares or uses.
    pub fn variable(&self, name: Node<'t>) -> Option<&Variable<'t>> {
        (name.kind() == Kind::Name).then(|| self.scopes().innermost(name.hash(), name))?
    }

    /// The variables of this name whose scope takes in a place, hidden ones too.
    pub fn visible_variables(&self, name: &str, at: Node<'t>) -> impl Iterator<Item = &Variable<'t>> {
        self.scopes().visible(hash_of(name.as_bytes()), at)
    }

    pub fn is_name_taken(&self, name: &str, at: Node<'t>) -> bool {
        self.scopes().innermost(hash_of(name.as_bytes()), at).is_some()
    }

    /// The places that read or assign a local variable, in source order.
    pub fn uses(&self, variable: &Variable<'t>) -> Vec<Node<'t>> {
        let (names, hash) =
            (variable.name.member().into_iter().flat_map(Node::descendants), variable.name.hash());
        names
            .filter(|name| name.hash() == hash && name.is_expression())
            .filter(|&name| self.variable(name).is_some_and(|found| found.name == variable.name))
            .collect()
    }

    pub fn meaning(&self, name: Node<'t>) -> Meaning<'t> {
        if let Some(variable) = self.variable(name) {
            return Meaning::Variable(variable.clone());
        }
        let text = name.text();
        // `Foo.bar()` is nearly always a class, and asking first spares reading the supertypes.
        let looks_like_class = text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
        let class = || self.class_named(text, name).map(Meaning::Class);
        let field = || {
            let mut owners = self.enclosing_types(name).into_iter().chain(self.static_import_owners(text));
            owners.find_map(|owner| self.field_of(&owner, text)).map(Meaning::Field)
        };
        let found = match looks_like_class {
            true => class().or_else(field),
            false => field().or_else(|| {
                (name.role() == Role::Object || name.parent_kind() == Kind::MethodReference).then(class)?
            }),
        };
        found.unwrap_or(Meaning::Unknown)
    }

    /// The classes that a static import could bring `member` from.
    pub(super) fn static_import_owners(&self, member: &str) -> Vec<Type> {
        let imports = self.declarations.imports.iter().filter(|import| import.is_static);
        imports
            .filter_map(|import| match import.wildcard {
                true => Some(import.name.as_str()),
                false => import.name.strip_suffix(member)?.strip_suffix('.'),
            })
            .map(Type::named)
            .collect()
    }

    /// The class whose static member an unqualified name or call refers to through an import.
    pub fn static_import_of(&self, member: &str) -> Option<SmolStr> {
        if let Some(import) = self.declarations.import_of(member) {
            return import.is_static.then(|| import.name.rsplit_once('.').map(|(owner, _)| owner.into()))?;
        }
        let mut owners = self.static_import_owners(member).into_iter();
        owners.find(|owner| self.has_member(owner, member) == Some(true)).map(|owner| owner.name)
    }

    /// The classes around a node, innermost first. An anonymous class stands as its supertype.
    pub fn enclosing_types(&self, at: Node<'t>) -> Vec<Type> {
        let bodies = at.ancestors().filter(|node| node.kind() == Kind::ClassBody);
        bodies
            .filter_map(Node::parent)
            .map(|owner| match owner.child(Role::Type) {
                Some(supertype) => self.written_type(supertype),
                None => Type::named(&self.qualified_name(owner)),
            })
            .collect()
    }

    fn qualified_name(&self, class: Node<'t>) -> String {
        let outer = class.ancestors().filter(|node| matches!(node.kind(), Kind::Class | Kind::Interface));
        let mut names: Vec<&str> = std::iter::once(class).chain(outer).map(Node::name).collect();
        names.extend(Some(self.declarations.package.as_str()).filter(|package| !package.is_empty()));
        names.reverse();
        names.join(".")
    }

    /// The class that a name, simple or dotted, means at a place in this file.
    pub fn class_named(&self, name: &str, at: Node<'t>) -> Option<SmolStr> {
        self.class_named_in(&self.declarations, name).or_else(|| {
            let outer = at.ancestors().filter(|node| matches!(node.kind(), Kind::Class | Kind::Interface));
            let inherited = |class| {
                let hierarchy = self.hierarchy(&Type::named(&self.qualified_name(class)));
                let mut nested = hierarchy.types.iter().map(|each| format_smolstr!("{}.{name}", each.name));
                nested.find(|nested| self.class(nested).is_some())
            };
            outer.filter_map(inherited).next().or_else(|| self.guess_from_wildcard(name))
        })
    }

    /// With one wildcard import of a library, a class found nowhere else must come from there.
    fn guess_from_wildcard(&self, name: &str) -> Option<SmolStr> {
        let own: Vec<&str> = self.declarations.package.split('.').take(2).collect();
        let mut libraries = self.declarations.imports.iter().filter(|import| {
            import.wildcard
                && !import.is_static
                && !import.name.starts_with("java.")
                && !import.name.starts_with(&own.join("."))
        });
        let only = libraries.next().filter(|_| libraries.next().is_none())?;
        name.starts_with(char::is_uppercase).then(|| format_smolstr!("{}.{name}", only.name))
    }

    /// `file` is this one or that of a class from [`Self::class`], which keeps it at its address.
    pub(super) fn class_named_in(&self, file: &Declarations, name: &str) -> Option<SmolStr> {
        let key = (std::ptr::from_ref(file).addr(), SmolStr::new(name));
        if let Some(known) = self.names.borrow().get(&key) {
            return known.clone();
        }
        let found = self.look_up_in(file, name);
        self.names.borrow_mut().insert(key, found.clone());
        found
    }

    fn look_up_in(&self, file: &Declarations, name: &str) -> Option<SmolStr> {
        if let Some((first, rest)) = name.split_once('.') {
            return match first.starts_with(char::is_uppercase) {
                true => Some(format_smolstr!("{}.{rest}", self.class_named_in(file, first)?)),
                false => Some(name.into()),
            };
        }
        if let Some(class) = file.classes.iter().rev().find(|class| simple_name(&class.name) == name) {
            return Some(class.name.clone());
        }
        if let Some(import) = file.import_of(name) {
            return (!import.is_static || !crate::java::is_constant_name(name)).then(|| import.name.clone());
        }
        if !name.starts_with(char::is_uppercase) {
            return None;
        }
        let wildcards =
            file.imports.iter().filter(|import| import.wildcard).map(|import| import.name.as_str());
        [file.package.as_str(), "java.lang"].into_iter().chain(wildcards).find_map(|package| {
            let qualified =
                if package.is_empty() { name.into() } else { format_smolstr!("{package}.{name}") };
            let found = match simple_name(package).starts_with(char::is_uppercase) {
                true => self.class(&qualified).is_some(),
                false => jdk::has(package, name) || self.classpath.has(package, name),
            };
            found.then_some(qualified)
        })
    }

    /// The class that an expression such as `Map.Entry` or `java.util.Map` names.
    pub fn class_of_qualifier(&self, node: Node<'t>) -> Option<SmolStr> {
        match node.kind() {
            Kind::Name => match self.meaning(node) {
                Meaning::Class(name) => Some(name),
                _ => None,
            },
            Kind::FieldAccess if node.name().starts_with(char::is_uppercase) => {
                let object = node.child(Role::Object)?;
                let is_package = object.leaves().all(|leaf| {
                    leaf.text() == "."
                        || leaf.text().starts_with(char::is_lowercase) && leaf.kind() == Kind::Name
                }) && object.kind() == Kind::FieldAccess
                    && object.leaves().next().is_some_and(|first| self.variable(first).is_none());
                if is_package {
                    return Some(node.leaves().map(Node::text).collect());
                }
                let nested = format_smolstr!("{}.{}", self.class_of_qualifier(object)?, node.name());
                (!crate::java::is_constant_name(node.name()) || self.class(&nested).is_some())
                    .then_some(nested)
            }
            _ => None,
        }
    }

    /// The type that a type node of this file means. Type variables are unknown.
    pub fn written_type(&self, node: Node<'t>) -> Type {
        self.resolve_at(&Type::written(node), node)
    }

    pub(super) fn resolve_at(&self, written: &Type, at: Node<'t>) -> Type {
        resolve(written, &|name| {
            let generic = at
                .ancestors()
                .filter(|node| matches!(node.kind(), Kind::Class | Kind::Interface | Kind::Method));
            let is_variable =
                name.len() <= 2 && generic.flat_map(type_parameters).any(|variable| variable == name);
            (!is_variable).then(|| self.class_named(name, at))?.map(Type::of)
        })
    }

    /// Looks a class up by its qualified name, in this file, the JDK or the classpath.
    pub(super) fn class(&self, qualified: &str) -> Option<ClassRef> {
        if let Some(known) = self.classes.borrow().get(qualified) {
            return known.clone();
        }
        let within = |file: Arc<Declarations>| {
            let index = file.classes.iter().position(|class| class.name == qualified)?;
            Some(ClassRef { file, index })
        };
        let found = within(self.declarations.clone()).or_else(|| {
            let (package, top) = split_package(qualified);
            within(jdk::find(package, top).or_else(|| self.classpath.find(package, top))?)
        });
        self.classes.borrow_mut().insert(qualified.into(), found.clone());
        found
    }
}

/// Replaces each name in a written type with what `lookup` makes of it.
pub(super) fn resolve(written: &Type, lookup: &dyn Fn(&str) -> Option<Type>) -> Type {
    if matches!(written.name.as_str(), "void" | "?") || is_primitive_name(&written.name) {
        return written.clone();
    }
    let mut resolved = lookup(&written.name).unwrap_or_else(Type::unknown).array(written.dimensions);
    if !written.arguments.is_empty() {
        resolved.arguments = written.arguments.iter().map(|argument| resolve(argument, lookup)).collect();
    }
    resolved
}

/// Splits `a.b.Outer.Inner` into `a.b` and `Outer`, by the convention on capitals.
pub(crate) fn split_package(qualified: &str) -> (&str, &str) {
    let mut start: usize = 0;
    for part in qualified.split('.') {
        if part.starts_with(char::is_uppercase) {
            return (&qualified[..start.saturating_sub(1)], part);
        }
        start += part.len() + 1;
    }
    qualified.rsplit_once('.').unwrap_or(("", qualified))
}
