//! Java types, as written or with their names resolved.

use std::fmt;

use smol_str::SmolStr;

use crate::java::syntax::tree::{Kind, Node, Role};

const BOXES: [(&str, &str); 8] = [
    ("byte", "java.lang.Byte"),
    ("short", "java.lang.Short"),
    ("char", "java.lang.Character"),
    ("int", "java.lang.Integer"),
    ("long", "java.lang.Long"),
    ("float", "java.lang.Float"),
    ("double", "java.lang.Double"),
    ("boolean", "java.lang.Boolean"),
];

pub(super) const OBJECT: &str = "java.lang.Object";
pub(super) const STRING: &str = "java.lang.String";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    /// Nested classes are joined with dots. `?` stands for a type that is not known.
    pub name: SmolStr,
    pub arguments: Vec<Type>,
    pub dimensions: u8,
}

impl Type {
    pub fn named(name: &str) -> Self {
        Self::of(name.into())
    }

    pub fn of(name: SmolStr) -> Self {
        Self { name, arguments: Vec::new(), dimensions: 0 }
    }

    pub fn unknown() -> Self {
        Self::named("?")
    }

    /// Reads what `Display` writes.
    pub fn from_erased(text: &str) -> Self {
        let name = text.trim_end_matches("[]");
        Self::named(name).array(((text.len() - name.len()) / 2) as u8)
    }

    /// The type that a node spells, with its names as they stand there.
    pub(super) fn written(node: Node<'_>) -> Self {
        let inner = || {
            node.parts().filter(|part| part.kind().is_type()).last().map_or_else(Self::unknown, Self::written)
        };
        match node.kind() {
            Kind::ArrayType => {
                node.child(Role::Type).map_or_else(Self::unknown, Self::written).array(dimensions(node))
            }
            Kind::GenericType => {
                let arguments = node.child_of_kind(Kind::TypeArguments).into_iter().flat_map(Node::parts);
                Self { arguments: arguments.map(Self::written).collect(), ..inner() }
            }
            Kind::Wildcard if node.child_of_kind(Kind::Super).is_some() => Self::unknown(),
            Kind::AnnotatedType | Kind::Wildcard => inner(),
            Kind::QualifiedType => {
                let parts = node.parts().filter(|part| part.kind().is_type());
                Self::named(&parts.map(|part| Self::written(part).name).collect::<Vec<_>>().join("."))
            }
            _ => Self::named(node.text()),
        }
    }

    /// The type as someone would write it after importing it.
    pub fn to_source(&self) -> String {
        let arguments = self.arguments.iter().map(Self::to_source).collect::<Vec<_>>().join(", ");
        let arguments = if arguments.is_empty() { arguments } else { format!("<{arguments}>") };
        format!("{}{arguments}{}", simple_name(&self.name), "[]".repeat(self.dimensions.into()))
    }

    pub fn array(mut self, dimensions: u8) -> Self {
        self.dimensions = self.dimensions.saturating_add(dimensions);
        self
    }

    pub fn element(&self) -> Option<Self> {
        Some(Self { dimensions: self.dimensions.checked_sub(1)?, ..self.clone() })
    }

    pub fn known(self) -> Option<Self> {
        (self.name != "?").then_some(self)
    }

    pub fn is(&self, name: &str) -> bool {
        self.dimensions == 0 && self.name == name
    }

    pub fn is_primitive(&self) -> bool {
        self.rank().is_some()
    }

    /// The position among the primitive types, in which wider numbers come later.
    pub(super) fn rank(&self) -> Option<usize> {
        BOXES.iter().position(|(primitive, _)| self.is(primitive))
    }

    pub(super) fn boxed(&self) -> Self {
        self.rank().map_or_else(|| self.clone(), |rank| Self::named(BOXES[rank].1))
    }

    pub fn unboxed(&self) -> Self {
        let primitive = BOXES.iter().find(|(_, boxed)| self.is(boxed));
        primitive.map_or_else(|| self.clone(), |(primitive, _)| Self::named(primitive))
    }
}

/// The erased type, such as `java.util.List[]`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, "[]".repeat(self.dimensions.into()))
    }
}

/// How many pairs of brackets stand directly in a type, declarator or array creation.
pub(super) fn dimensions(node: Node<'_>) -> u8 {
    let groups = node.children().filter(|child| child.kind() == Kind::Dimensions);
    groups.flat_map(Node::children).filter(|token| token.text() == "[").count() as u8
}

pub(super) fn is_primitive_name(name: &str) -> bool {
    BOXES.iter().any(|(primitive, _)| *primitive == name)
}

/// The last part of a dotted name.
pub(crate) fn simple_name(qualified: &str) -> &str {
    // Names are too short for a search that is set up for long texts.
    qualified.bytes().rposition(|byte| byte == b'.').map_or(qualified, |dot| &qualified[dot + 1..])
}
