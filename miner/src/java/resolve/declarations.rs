//! What one file declares: its imports, classes and their signatures.
//!
//! Names stay as written. What they mean depends on the other files, while these facts depend on
//! one blob alone and can be shared between commits.

use smol_str::SmolStr;

use super::types::{Type, dimensions, simple_name};
use super::unit::Unit;
use crate::java::syntax::tree::{Kind, Node, Role, Tree};
use crate::java::{Outline, parse};

pub(super) const CONSTRUCTOR: &str = "<init>";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Visibility {
    Private,
    #[default]
    Package,
    Protected,
    Public,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub(super) visibility: Visibility,
    pub is_static: bool,
    pub deprecated: bool,
    pub nullable: bool,
    /// Its body closes something, perhaps what it is given.
    pub closes: bool,
    /// The Java release that brought it, or 0.
    pub since: u8,
}

pub(crate) struct Import {
    /// Without the `.*` of a wildcard.
    pub name: SmolStr,
    pub is_static: bool,
    pub wildcard: bool,
}

pub(super) struct Class {
    /// Fully qualified.
    pub name: SmolStr,
    pub type_parameters: Vec<SmolStr>,
    pub supertypes: Vec<Type>,
    /// By name, and then in source order.
    members: Vec<Member>,
    pub marks: Marks,
    pub is_interface: bool,
    /// The compiler or an annotation processor adds members that are not listed.
    pub has_hidden_members: bool,
}

impl Class {
    pub fn named<'c>(&'c self, name: &str) -> &'c [Member] {
        let rest = &self.members[self.members.partition_point(|member| member.name.as_str() < name)..];
        &rest[..rest.iter().take_while(|member| member.name == name).count()]
    }
}

/// A method, constructor or field.
pub(super) struct Member {
    pub name: SmolStr,
    /// `None` for a field.
    pub parameters: Option<Vec<Type>>,
    pub varargs: bool,
    pub type_parameters: Vec<SmolStr>,
    pub result: Type,
    pub throws: Vec<Type>,
    pub marks: Marks,
}

#[derive(Default)]
pub(crate) struct Declarations {
    pub package: SmolStr,
    pub imports: Vec<Import>,
    pub(super) classes: Vec<Class>,
}

impl Declarations {
    /// Reads a file without parsing its method bodies.
    pub fn of_source(text: &str) -> Self {
        Self::of_skeleton(Outline::new(text).skeleton())
    }

    pub fn of_skeleton(skeleton: String) -> Self {
        Self::of_tree(&parse(skeleton), Visibility::Package)
    }

    /// `unmarked` is the visibility of a declaration that states none.
    pub(super) fn of_tree(tree: &Tree, unmarked: Visibility) -> Self {
        let mut file = Self::default();
        for node in tree.root().parts() {
            match node.kind() {
                Kind::Package => file.package = dotted_name(node),
                Kind::Import => file.imports.push(Import::of_node(node)),
                Kind::Class | Kind::Interface => {
                    file.add_class(node, &file.package.clone(), unmarked, unmarked);
                }
                _ => {}
            }
        }
        file
    }

    fn add_class(&mut self, node: Node<'_>, outer: &str, visibility: Visibility, unmarked: Visibility) {
        let name: SmolStr = match outer {
            "" => node.name().into(),
            _ => format!("{outer}.{}", node.name()).into(),
        };
        let is_interface = node.kind() == Kind::Interface;
        let default = if is_interface { Visibility::Public } else { unmarked };
        let keyword =
            |word: &str| node.children().any(|child| child.kind() == Kind::Token && child.text() == word);
        let uses_lombok = self.imports.iter().any(|import| import.name.starts_with("lombok"));
        let mut class = Class {
            name: name.clone(),
            type_parameters: type_parameters(node),
            supertypes: supertypes(node),
            members: Vec::with_capacity(node.child(Role::Body).map_or(0, |body| body.parts().count())),
            marks: marks(node, visibility),
            is_interface,
            has_hidden_members: keyword("enum") || keyword("record") || uses_lombok,
        };
        if keyword("enum") {
            class.supertypes.push(Type::named("java.lang.Enum"));
        }
        for component in node.child(Role::Parameters).into_iter().flat_map(Node::parts) {
            class.members.push(Member {
                parameters: Some(Vec::new()),
                ..field(component, component, Visibility::Public)
            });
        }
        let has_getter = |field| uses_lombok && [node, field].into_iter().any(asks_for_getters);
        let has_setter = |field| uses_lombok && asks_for_setter(node, field);
        let (body, mut generated) =
            (node.child(Role::Body), Vec::from_iter(logger(node).filter(|_| uses_lombok)));
        let nested = body.and_then(|body| body.child_of_kind(Kind::EnumMembers));
        for member in body.into_iter().chain(nested).flat_map(Node::parts) {
            match member.kind() {
                Kind::Class | Kind::Interface => self.add_class(member, &name, default, unmarked),
                Kind::Method | Kind::Constructor => class.members.push(method(member, default)),
                Kind::EnumConstant => {
                    let mut constant = field(member, member, Visibility::Public);
                    (constant.result, constant.marks.is_static) = (Type::named(node.name()), true);
                    class.members.push(constant);
                }
                Kind::Field => {
                    for declarator in member.parts().filter(|part| part.kind() == Kind::Declarator) {
                        let mut field = field(member, declarator, default);
                        field.marks.is_static |= is_interface;
                        if !field.marks.is_static {
                            generated.extend(has_getter(member).then(|| getter(&field)));
                            generated.extend(has_setter(member).then(|| setter(node, &field)));
                        }
                        class.members.push(field);
                    }
                }
                _ => {}
            }
        }
        // Lombok makes nothing that the class already has, though a field and a method may share a name.
        class.members.sort_by(|a, b| a.name.cmp(&b.name));
        generated.retain(|made| {
            class
                .named(&made.name)
                .iter()
                .all(|written| written.parameters.is_some() != made.parameters.is_some())
        });
        if !generated.is_empty() {
            class.members.append(&mut generated);
            class.members.sort_by(|a, b| a.name.cmp(&b.name));
        }
        self.classes.push(class);
    }

    /// The single import whose last part is `name`.
    pub fn import_of(&self, name: &str) -> Option<&Import> {
        self.imports.iter().find(|import| {
            import.name.ends_with(name) && !import.wildcard && simple_name(&import.name) == name
        })
    }
}

impl Unit<'_> {
    /// Whether a type is declared in sight, and as a class, not an interface.
    pub fn is_class(&self, of: &Type) -> bool {
        self.class(&of.name).is_some_and(|class| !class.get().is_interface)
    }
}

impl Import {
    pub fn of_node(node: Node<'_>) -> Self {
        let has = |word: &str| node.children().any(|child| child.text() == word);
        Self { name: dotted_name(node), is_static: has("static"), wildcard: has("*") }
    }
}

fn dotted_name(declaration: Node<'_>) -> SmolStr {
    let name = declaration.parts().find(|part| matches!(part.kind(), Kind::Name | Kind::QualifiedName));
    match name.map_or("", Node::text) {
        plain if plain.bytes().all(|byte| byte > b' ' && byte != b'/') => plain.into(),
        _ => name.into_iter().flat_map(Node::leaves).map(Node::text).collect(),
    }
}

pub(super) fn type_parameters(node: Node<'_>) -> Vec<SmolStr> {
    let parameters = node.child_of_kind(Kind::TypeParameters).into_iter().flat_map(Node::parts);
    parameters.filter_map(|parameter| Some(parameter.child_of_kind(Kind::TypeName)?.text().into())).collect()
}

fn supertypes(node: Node<'_>) -> Vec<Type> {
    let clauses = node.parts().filter(|part| part.kind() == Kind::Supertypes);
    clauses
        .flat_map(|clause| {
            clause.parts().filter(|part| part.kind().is_type()).map(Type::written).chain(supertypes(clause))
        })
        .collect()
}

fn marks(node: Node<'_>, visibility: Visibility) -> Marks {
    let mut marks = Marks { visibility, ..Marks::default() };
    let modifiers = node.child_of_kind(Kind::Modifiers).into_iter().flat_map(Node::children);
    for modifier in modifiers.chain(node.children().filter(|child| child.kind() == Kind::Annotation)) {
        let is_annotation = modifier.kind() == Kind::Annotation;
        match if is_annotation { simple_name(modifier.name()) } else { modifier.text() } {
            "public" => marks.visibility = Visibility::Public,
            "protected" => marks.visibility = Visibility::Protected,
            "private" => marks.visibility = Visibility::Private,
            "static" => marks.is_static = true,
            "Deprecated" => marks.deprecated = true,
            "Nullable" | "CheckForNull" => marks.nullable = true,
            "Since" => marks.since = modifier.arguments().find_map(|n| n.text().parse().ok()).unwrap_or(0),
            _ => {}
        }
    }
    marks
}

/// The type of a variable, whose brackets may stand after its name.
pub(super) fn declared_type(declaration: Node<'_>, declarator: Node<'_>) -> Type {
    let written = declaration.child(Role::Type).map_or_else(Type::unknown, Type::written);
    written.array(dimensions(declarator) + u8::from(declaration.kind() == Kind::Varargs))
}

fn field(declaration: Node<'_>, declarator: Node<'_>, visibility: Visibility) -> Member {
    Member {
        name: declarator.name().into(),
        parameters: None,
        varargs: false,
        type_parameters: Vec::new(),
        result: declared_type(declaration, declarator),
        throws: Vec::new(),
        marks: marks(declaration, visibility),
    }
}

fn asks_for_getters(declaration: Node<'_>) -> bool {
    let mut modifiers = declaration.child_of_kind(Kind::Modifiers).into_iter().flat_map(Node::children);
    modifiers.any(|each| {
        each.kind() == Kind::Annotation && matches!(simple_name(each.name()), "Getter" | "Data")
            || each.text() == "@Value"
    })
}

fn asks_for_setter(class: Node<'_>, field: Node<'_>) -> bool {
    let is_asked = field.annotation("Setter").or(class.annotation("Setter")).or(class.annotation("Data"));
    is_asked.is_some_and(|annotation| !annotation.text().contains("NONE")) && !field.has_modifier("final")
}

/// The name of a field's accessor. The `is` of a boolean such as `isOpen` is not repeated.
fn accessor_name(prefix: &str, field: &Member) -> SmolStr {
    let bare = field.name.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase));
    let name = bare.filter(|_| field.result.is("boolean")).unwrap_or(&field.name);
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    format!("{prefix}{}{rest}", first.to_uppercase()).into()
}

/// The method that Lombok makes to read a field.
fn getter(field: &Member) -> Member {
    Member {
        name: accessor_name(if field.result.is("boolean") { "is" } else { "get" }, field),
        parameters: Some(Vec::new()),
        varargs: false,
        type_parameters: Vec::new(),
        result: field.result.clone(),
        throws: Vec::new(),
        marks: Marks { visibility: Visibility::Public, ..field.marks },
    }
}

/// The method that Lombok makes to set a field.
fn setter(class: Node<'_>, field: &Member) -> Member {
    let is_chained = class.annotation("Accessors").is_some_and(|options| options.text().contains("true"));
    let getter = getter(field);
    Member {
        name: accessor_name("set", field),
        parameters: Some(vec![field.result.clone()]),
        result: Type::named(if is_chained { class.name() } else { "void" }),
        marks: Marks { nullable: false, ..getter.marks },
        ..getter
    }
}

/// The field `log` that Lombok makes for `@Slf4j` and its kin.
fn logger(class: Node<'_>) -> Option<Member> {
    let kind = class.annotations().find_map(|annotation| match simple_name(annotation.name()) {
        "Slf4j" => Some("org.slf4j.Logger"),
        "XSlf4j" => Some("org.slf4j.ext.XLogger"),
        "Log4j" => Some("org.apache.log4j.Logger"),
        "Log4j2" => Some("org.apache.logging.log4j.Logger"),
        "CommonsLog" => Some("org.apache.commons.logging.Log"),
        "JBossLog" => Some("org.jboss.logging.Logger"),
        "Flogger" => Some("com.google.common.flogger.FluentLogger"),
        "Log" => Some("java.util.logging.Logger"),
        _ => None,
    })?;
    Some(Member {
        name: "log".into(),
        parameters: None,
        varargs: false,
        type_parameters: Vec::new(),
        result: Type::named(kind),
        throws: Vec::new(),
        marks: Marks { visibility: Visibility::Private, is_static: true, ..Marks::default() },
    })
}

fn method(node: Node<'_>, visibility: Visibility) -> Member {
    let parameters: Vec<Node<'_>> = (node.child(Role::Parameters).into_iter().flat_map(Node::parts))
        .filter(|parameter| matches!(parameter.kind(), Kind::Parameter | Kind::Varargs))
        .collect();
    let stated = marks(node, visibility);
    Member {
        name: if node.kind() == Kind::Constructor { CONSTRUCTOR } else { node.name() }.into(),
        varargs: parameters.last().is_some_and(|last| last.kind() == Kind::Varargs),
        parameters: Some(parameters.iter().map(|&parameter| declared_type(parameter, parameter)).collect()),
        type_parameters: type_parameters(node),
        marks: Marks { nullable: stated.nullable || returns_null(node), closes: closes(node), ..stated },
        throws: node
            .child_of_kind(Kind::Throws)
            .into_iter()
            .flat_map(Node::parts)
            .map(Type::written)
            .collect(),
        ..field(node, node, visibility)
    }
}

fn returns_null(method: Node<'_>) -> bool {
    let is_own = |exit: &Node<'_>| {
        exit.ancestors().find(|outer| matches!(outer.kind(), Kind::Method | Kind::Lambda)) == Some(method)
    };
    let nulls =
        method.descendants().filter(|node| node.kind() == Kind::Null && node.parent_kind() == Kind::Return);
    nulls.into_iter().any(|null| is_own(&null))
}

/// Whether it closes something, or hands a parameter to a sibling or a new object that might.
fn closes(method: Node<'_>) -> bool {
    let parameters = || method.child(Role::Parameters).into_iter().flat_map(Node::parts).map(Node::name);
    let delegates = |call: Node<'_>| {
        // The JDK's wrappers close nothing until they are closed themselves.
        let is_wrapper =
            ["Reader", "Writer", "Stream", "Scanner"].iter().any(|end| call.callee_name().ends_with(end));
        call.child(Role::Object).is_none()
            && (call.kind() == Kind::Call || !is_wrapper)
            && call.arguments().any(|argument| parameters().any(|name| name == argument.text()))
    };
    let mut inside = method.child(Role::Body).into_iter().flat_map(Node::descendants);
    inside.any(|node| {
        node.kind() == Kind::Resource
            || node.kind().is_invocation() && (node.name().starts_with("close") || delegates(node))
    })
}
