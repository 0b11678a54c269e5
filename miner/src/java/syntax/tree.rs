//! A compact syntax tree without comments, stored in pre-order.

use std::ops::Range;

/// Declares an enum together with the grammar's names for its variants.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $(= $($text:literal)|+)?,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($variant,)* Other }

        impl $name {
            pub(super) fn from_grammar(name: &str) -> Self {
                match name {
                    $($($($text)|+ => Self::$variant,)?)*
                    _ => Self::Other,
                }
            }
        }
    };
}

named! {
    /// What a node is. Keywords and punctuation are `Token`s.
    Kind {
        Token,
        Error = "ERROR",
        Package = "package_declaration",
        Import = "import_declaration",
        Class = "class_declaration" | "enum_declaration" | "record_declaration",
        Interface = "interface_declaration" | "annotation_type_declaration",
        ClassBody = "class_body" | "interface_body" | "enum_body" | "annotation_type_body",
        EnumMembers = "enum_body_declarations",
        EnumConstant = "enum_constant",
        Supertypes = "superclass" | "super_interfaces" | "extends_interfaces" | "type_list",
        Field = "field_declaration" | "constant_declaration",
        Method = "method_declaration" | "annotation_type_element_declaration",
        Constructor = "constructor_declaration" | "compact_constructor_declaration",
        Modifiers = "modifiers",
        Annotation = "annotation" | "marker_annotation",
        Parameters = "formal_parameters" | "inferred_parameters",
        Parameter = "formal_parameter",
        Varargs = "spread_parameter",
        Throws = "throws",
        TypeParameter = "type_parameter",
        Declarator = "variable_declarator",
        Block = "block" | "constructor_body",
        Local = "local_variable_declaration",
        ExpressionStatement = "expression_statement",
        ConstructorCall = "explicit_constructor_invocation",
        If = "if_statement",
        While = "while_statement" | "do_statement",
        For = "for_statement",
        ForEach = "enhanced_for_statement",
        Return = "return_statement",
        Throw = "throw_statement",
        Jump = "break_statement" | "continue_statement" | "yield_statement",
        Assert = "assert_statement",
        Labeled = "labeled_statement",
        Synchronized = "synchronized_statement",
        Try = "try_statement" | "try_with_resources_statement",
        Resource = "resource",
        Catch = "catch_clause",
        CatchParameter = "catch_formal_parameter",
        CatchTypes = "catch_type",
        Finally = "finally_clause",
        Switch = "switch_expression",
        SwitchBlock = "switch_block",
        SwitchGroup = "switch_block_statement_group",
        SwitchRule = "switch_rule",
        SwitchLabel = "switch_label",
        TypePattern = "type_pattern" | "record_pattern_component",
        Name = "identifier",
        QualifiedName = "scoped_identifier",
        This = "this",
        Super = "super",
        Call = "method_invocation",
        New = "object_creation_expression",
        NewArray = "array_creation_expression",
        ArrayInitializer = "array_initializer",
        Arguments = "argument_list",
        FieldAccess = "field_access",
        Index = "array_access",
        MethodReference = "method_reference",
        Lambda = "lambda_expression",
        Assignment = "assignment_expression",
        Binary = "binary_expression",
        Unary = "unary_expression",
        Update = "update_expression",
        Ternary = "ternary_expression",
        Cast = "cast_expression",
        InstanceOf = "instanceof_expression",
        Parenthesized = "parenthesized_expression",
        ClassLiteral = "class_literal",
        String = "string_literal",
        Character = "character_literal",
        Integer = "decimal_integer_literal" | "hex_integer_literal" | "octal_integer_literal"
            | "binary_integer_literal",
        Float = "decimal_floating_point_literal" | "hex_floating_point_literal",
        Boolean = "true" | "false",
        Null = "null_literal",
        TypeName = "type_identifier",
        QualifiedType = "scoped_type_identifier",
        GenericType = "generic_type",
        ArrayType = "array_type",
        AnnotatedType = "annotated_type",
        Primitive = "integral_type" | "floating_point_type" | "boolean_type" | "void_type",
        TypeArguments = "type_arguments",
        TypeParameters = "type_parameters",
        Wildcard = "wildcard",
        Dimensions = "dimensions" | "dimensions_expr",
    }
}

named! {
    /// What a node is to its parent.
    Role {
        Name = "name" | "field",
        Object = "object" | "array",
        Arguments = "arguments",
        Type = "type" | "element",
        Value = "value" | "operand",
        Body = "body",
        Condition = "condition",
        Then = "consequence",
        Else = "alternative",
        Left = "left",
        Right = "right",
        Operator = "operator",
        Index = "index",
        Parameters = "parameters",
        Resources = "resources",
    }
}

impl Kind {
    pub fn is_literal(self) -> bool {
        use Kind::*;
        matches!(self, String | Character | Integer | Float | Boolean | Null)
    }

    pub fn is_type(self) -> bool {
        use Kind::*;
        matches!(self, TypeName | QualifiedType | GenericType | ArrayType | AnnotatedType | Primitive)
    }

    pub fn is_statement(self) -> bool {
        use Kind::*;
        self.is_loop()
            || matches!(
                self,
                Block
                    | Local
                    | ExpressionStatement
                    | ConstructorCall
                    | If
                    | Return
                    | Throw
                    | Jump
                    | Assert
                    | Labeled
                    | Synchronized
                    | Try
            )
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Kind::While | Kind::For | Kind::ForEach)
    }

    pub fn is_invocation(self) -> bool {
        matches!(self, Kind::Call | Kind::New)
    }
}

pub(super) struct Entry {
    pub kind: Kind,
    pub role: Role,
    /// This node or one below it is a syntax error.
    pub broken: bool,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The index just past this node's descendants.
    pub after: u32,
    pub hash: u64,
}

pub(crate) struct Tree {
    pub(super) text: String,
    pub(super) entries: Vec<Entry>,
    /// Where each member starts that was not parsed, and why.
    pub left_out: Vec<(usize, crate::java::Limit)>,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, index: u32) -> Node<'_> {
        Node { tree: self, index }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The member of a class that starts last at or before `offset`, and contains it.
    pub fn member_at(&self, offset: usize) -> Option<Node<'_>> {
        let next = self.entries.partition_point(|entry| entry.start as usize <= offset);
        self.node(next.checked_sub(1)? as u32).member().filter(|member| member.range().contains(&offset))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    /// The position in pre-order, which is also source order.
    pub fn index(self) -> u32 {
        self.index
    }

    /// The indices of this node and its descendants.
    pub fn indices(self) -> Range<u32> {
        self.index..self.entry().after
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn role(self) -> Role {
        self.entry().role
    }

    pub fn is_broken(self) -> bool {
        self.entry().broken
    }

    /// Equal for the same code, whatever its layout and comments.
    pub fn hash(self) -> u64 {
        self.entry().hash
    }

    pub fn range(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    pub fn text(self) -> &'t str {
        &self.tree.text[self.range()]
    }

    /// The whole text that the ranges refer to.
    pub fn source(self) -> &'t str {
        &self.tree.text
    }

    pub fn is_leaf(self) -> bool {
        self.entry().after == self.index + 1
    }

    pub fn contains(self, other: Node<'_>) -> bool {
        self.indices().contains(&other.index)
    }

    pub fn parent(self) -> Option<Node<'t>> {
        (self.index != 0).then(|| self.tree.node(self.entry().parent))
    }

    pub fn parent_kind(self) -> Kind {
        self.parent().map_or(Kind::Other, Node::kind)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn next_sibling(self) -> Option<Node<'t>> {
        let next = self.entry().after;
        (next < self.parent()?.entry().after).then(|| self.tree.node(next))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let (mut next, end) = (self.index + 1, self.entry().after);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.tree.node(next))?;
            next = child.entry().after;
            Some(child)
        })
    }

    /// The children that are not keywords or punctuation.
    pub fn parts(self) -> impl Iterator<Item = Node<'t>> {
        self.children().filter(|child| child.kind() != Kind::Token)
    }

    /// This node and everything below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        self.indices().map(move |index| self.tree.node(index))
    }

    pub fn leaves(self) -> impl Iterator<Item = Node<'t>> {
        self.descendants().filter(|node| node.is_leaf())
    }

    pub fn child(self, role: Role) -> Option<Node<'t>> {
        self.children().find(|child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Node<'t>> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The text of the `name` child, or nothing.
    pub fn name(self) -> &'t str {
        self.child(Role::Name).map_or("", Node::text)
    }

    pub fn operator(self) -> &'t str {
        let has_one = matches!(self.kind(), Kind::Binary | Kind::Unary | Kind::Assignment);
        has_one.then(|| self.child(Role::Operator)).flatten().map_or("", Node::text)
    }

    pub fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        self.child(Role::Arguments).into_iter().flat_map(Node::parts)
    }

    /// The call or `new` that this node is an argument of.
    pub fn passed_to(self) -> Option<Node<'t>> {
        self.parent().filter(|parent| parent.kind() == Kind::Arguments)?.parent()
    }

    /// The call that this node is the receiver of.
    pub fn receiver_of(self) -> Option<Node<'t>> {
        self.parent().filter(|parent| parent.kind() == Kind::Call && self.role() == Role::Object)
    }

    /// The method's name for a call, and the class's simple name for a `new`.
    pub fn callee_name(self) -> &'t str {
        let Some(created) = self.child(Role::Type) else { return self.name() };
        let raw = match created.kind() {
            Kind::GenericType => created.parts().next().unwrap_or(created),
            _ => created,
        };
        raw.leaves().last().map_or("", Node::text)
    }

    pub fn without_parentheses(self) -> Node<'t> {
        match (self.kind(), self.parts().next()) {
            (Kind::Parenthesized, Some(inner)) => inner.without_parentheses(),
            _ => self,
        }
    }

    /// The statements of a block or `case`; a lone statement stands for itself.
    pub fn statements(self) -> Vec<Node<'t>> {
        match self.kind() {
            Kind::Block | Kind::SwitchGroup => {
                self.parts().filter(|part| part.kind() != Kind::SwitchLabel).collect()
            }
            _ => vec![self],
        }
    }

    /// Whether this node yields a value. A name that declares or selects something does not.
    pub fn is_expression(self) -> bool {
        use Kind::*;
        match self.kind() {
            Name => {
                let after_colons = self.parent_kind() == MethodReference
                    && self.parent().is_some_and(|parent| parent.index + 1 != self.index);
                let is_label =
                    self.parent().is_some_and(|jump| jump.kind() == Jump && jump.keyword() != "yield");
                !after_colons
                    && !is_label
                    && !matches!(self.role(), Role::Name | Role::Parameters)
                    && !matches!(self.parent_kind(), Parameters | Labeled | QualifiedName | TypePattern)
            }
            Parenthesized => {
                self.parent_kind() == Ternary
                    || self.parent_kind() == For
                    || self.role() != Role::Condition && self.parent_kind() != Synchronized
            }
            This | Call | New | NewArray | FieldAccess | Index | MethodReference | Lambda | Assignment
            | Binary | Unary | Update | Ternary | Cast | InstanceOf | ClassLiteral => true,
            kind => kind.is_literal(),
        }
    }

    /// A literal, a class literal, or a name in capitals.
    pub fn is_constant(self) -> bool {
        match self.kind() {
            Kind::Name => crate::java::is_constant_name(self.text()),
            Kind::FieldAccess => crate::java::is_constant_name(self.name()),
            kind => kind.is_literal() || kind == Kind::ClassLiteral,
        }
    }

    /// The outermost method, constructor, field or initializer that holds this node.
    pub fn member(self) -> Option<Node<'t>> {
        std::iter::once(self)
            .chain(self.ancestors())
            .filter(|node| match node.kind() {
                Kind::Class | Kind::Interface | Kind::EnumMembers | Kind::Token => false,
                Kind::Method => true,
                _ => matches!(node.parent_kind(), Kind::ClassBody | Kind::EnumMembers),
            })
            .last()
    }
}
