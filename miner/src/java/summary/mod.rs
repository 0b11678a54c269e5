//! What a method does, as data that its callers can use without reading its body.
//!
//! A file's summaries rest on that file alone, so they are cached by blob. Where a method returns
//! what another gives, the summary names that other method, and whoever asks follows the name.

mod extract;
mod helpers;
mod lookup;
mod purity;
mod when;

use smol_str::SmolStr;

pub(in crate::java) use extract::{Alone, Namesakes};
pub(crate) use lookup::NullSource;
pub(crate) use purity::Impact;

/// What one file says of its members.
#[derive(Default)]
pub(crate) struct Summaries {
    /// With the constructors, sorted by class and name.
    methods: Vec<std::sync::Arc<Summary>>,
    /// The class and name of each field that never changes and is not null.
    constants: Vec<(SmolStr, SmolStr)>,
}

#[derive(Default)]
pub(crate) struct Summary {
    /// Fully qualified.
    pub class: SmolStr,
    /// The class's own simple name for a constructor.
    pub name: SmolStr,
    pub parameters: Vec<Parameter>,
    pub has_body: bool,
    /// It is declared `@Nullable`.
    pub is_declared_nullable: bool,
    pub null_returns: Vec<NullReturn>,
    /// The methods whose result it returns without testing it.
    pub forwards: Vec<Forward>,
    /// No path returns: each throws, or runs for ever.
    pub never_returns: bool,
    /// It has a `throw` of its own.
    pub has_throw: bool,
    /// The field that it returns, if that is all it does.
    pub getter_of: Option<SmolStr>,
    /// Calling it changes nothing.
    only_reads: bool,
    /// The sorted hashes of the names of what it calls.
    calls: Box<[u32]>,
}

pub(crate) struct Parameter {
    pub name: SmolStr,
    /// The simple name of its type, which tells overloads apart.
    kind: SmolStr,
    pub is_varargs: bool,
    /// A line that dereferences it, if every path that returns does so and none tests it.
    pub dereferenced_on: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct NullReturn {
    pub line: u32,
    pub when: When,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum When {
    /// The argument at this position is null, empty or out of range.
    Argument(usize),
    /// It has caught an exception.
    Failure,
    /// The method does nothing else, as a stub or a hook for subclasses does.
    Always,
    /// A field of its own is null or unset, or the `return` is there only for safety or for the
    /// compiler. Its callers may know better than we do.
    State,
    /// Anything else, such as a search that finds nothing.
    Otherwise,
}

pub(crate) struct Forward {
    /// The qualified name of the receiver's type.
    owner: SmolStr,
    name: SmolStr,
    arity: usize,
    line: u32,
}
