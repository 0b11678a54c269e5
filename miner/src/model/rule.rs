//! What a template matches and writes, as it stands in the template file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Derived, Obligation, Order, Shape, WhenNull};

/// No statement starts with one of these.
const DECLARING: [&str; 10] = [
    "public",
    "protected",
    "private",
    "static",
    "abstract",
    "volatile",
    "transient",
    "class",
    "interface",
    "enum",
];

/// A defect and its patch, as Java with holes. docs/templates.md gives the syntax.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// An expression, statements, a `catch` clause, an annotation or a declaration.
    pub defect: String,
    /// Empty in a ban, and in a rule that asks for another call or for a check of the defect's result.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub patch: String,
    /// A call that must run on every path to the defect. It shares the defect's holes.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub needs_before: String,
    /// A call that must run on every path from the defect out of its method, likewise.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub needs_after: String,
    /// Patterns for the paths where it says nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except_in: Vec<String>,
    /// In place of a patch: the defect is a call whose result must be this, and is not checked.
    pub(crate) result_must_be: Option<Obligation>,
    /// Earlier calls on the same object that proved not to be check enough.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) despite: BTreeSet<String>,
    /// How to leave for a null result, where the fixes agree on it.
    pub(crate) when_null: Option<WhenNull>,
    /// What the names of the defect and of the calls that it needs must mean, as in `import` lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<String>,
    /// What the patch's names mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<String>,
    /// The patch's type, where it is not the defect's.
    pub(crate) new_type: Option<String>,
    /// Where the type changes or is unknown: the uses of the result that the patch has suited.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) contexts: BTreeSet<String>,
    /// It applies to tests, and not to shipped code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub for_tests: bool,
    /// It speaks even where the patch seems to achieve nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub always: bool,
    /// The restrictions, by the hole's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub holes: BTreeMap<String, Hole>,
}

/// The body of a template that has a rule. Only `java::pattern` builds one or reads one from a file,
/// because the rule must be parsed to know that it is sound.
pub(crate) struct RuleBody {
    pub rule: Rule,
    /// The patch, or an example of the check where the rule has no patch.
    pub shown_patch: String,
    /// The rule's `Pattern`.
    pub parsed: Derived,
}

impl Serialize for RuleBody {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.rule.serialize(serializer)
    }
}

/// What a hole accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hole {
    /// Any of these or their subtypes. `java.lang.Object` admits every known type but arrays.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub types: BTreeSet<String>,
    /// Only code of this form.
    pub is: Option<Form>,
    /// Only a call of this method.
    pub calls: Option<String>,
    /// The patch declares it as a new variable, under this name if that is free.
    pub(crate) declares: Option<String>,
}

/// A kind of expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// A string, a number, a character, `true`, `false` or `null`.
    Literal,
    /// A literal, a class literal, or a name in capitals.
    Constant,
    /// The exception of the enclosing `catch`.
    Caught,
}

impl Hole {
    /// The types of a list such as `Map<String, String>, int`, without their type arguments.
    pub fn parse_types(list: &str) -> BTreeSet<String> {
        let mut depth = 0_usize;
        let mut erased = list.to_owned();
        erased.retain(|c| {
            let was = depth;
            depth = (depth + usize::from(c == '<')).saturating_sub(usize::from(c == '>'));
            was == 0 && depth == 0
        });
        let names =
            erased.split([',', ';', '\n']).map(|name| name.trim().trim_start_matches("import ").trim());
        names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    /// The patch can fill it although the defect does not have it.
    pub(crate) fn fills_itself(&self) -> bool {
        self.is == Some(Form::Caught) || self.declares.is_some()
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = match (self.is, &self.calls, &self.declares) {
            (Some(Form::Literal), ..) => "a literal".to_owned(),
            (Some(Form::Constant), ..) => "a constant".to_owned(),
            (Some(Form::Caught), ..) => "the caught exception".to_owned(),
            (_, Some(method), _) => format!("a call of {method}()"),
            (_, _, Some(_)) => "a new variable".to_owned(),
            _ => "any expression".to_owned(),
        };
        let types = Vec::from_iter(self.types.iter().map(String::as_str)).join(" or ");
        if types.is_empty() { f.write_str(&form) } else { write!(f, "{form} of type {types}") }
    }
}

impl Rule {
    /// Whether it forbids its defect, and offers nothing in its place.
    pub fn is_ban(&self) -> bool {
        self.patch.trim().is_empty() && self.result_must_be.is_none() && self.needs().next().is_none()
    }

    /// The calls that the defect needs around it.
    pub(crate) fn needs(&self) -> impl Iterator<Item = (Order, &str)> {
        let both = [(Order::Before, self.needs_before.trim()), (Order::After, self.needs_after.trim())];
        both.into_iter().filter(|(_, code)| !code.is_empty())
    }

    /// The defect, the patch and the calls that it needs.
    pub(crate) fn code(&self) -> [&String; 4] {
        [&self.defect, &self.patch, &self.needs_before, &self.needs_after]
    }

    /// The oldest version of the file format that can hold it. A program that reads only older ones
    /// then asks to be upgraded, and does not call the file damaged or misread it.
    pub(crate) fn least_version(&self) -> i64 {
        let is_convention = self.is_ban()
            || self.needs().next().is_some()
            || !self.except_in.is_empty()
            || is_declaration(&self.defect);
        if is_convention || self.when_null.is_some() { 2 } else { 1 }
    }

    pub(crate) fn is_about_null(&self) -> bool {
        self.result_must_be == Some(Obligation::NotNull)
    }

    /// The code that it is about, whatever it does to that code.
    pub(crate) fn subject(&self) -> String {
        let receiver =
            self.holes.get("$1").filter(|_| self.defect.starts_with("$1.")).map(|hole| &hole.types);
        let types = Vec::from_iter(receiver.into_iter().flatten().chain(&self.uses).map(String::as_str));
        // Template ids hash this text, so it must never change.
        let must_be = self
            .result_must_be
            .map_or("None".to_owned(), |obligation| format!("Some({})", obligation.hashed_name()));
        format!("{} {must_be} {} {}", self.defect, self.for_tests, types.join(" "))
    }

    pub(crate) fn of_shape(shape: &Shape) -> Self {
        let Shape { defect, patch, obligation, needs, uses, imports } = shape.clone();
        let Some(order) = needs else {
            return Self { defect, patch, result_must_be: obligation, uses, imports, ..Self::default() };
        };
        let uses = Vec::from_iter(BTreeSet::from_iter(uses.into_iter().chain(imports)));
        match order {
            Order::Before => Self { defect, needs_before: patch, uses, ..Self::default() },
            Order::After => Self { defect, needs_after: patch, uses, ..Self::default() },
        }
    }
}

/// Whether code starts as only an annotation or a declaration does.
pub(crate) fn is_declaration(code: &str) -> bool {
    code.split_whitespace().next().is_some_and(|first| first.starts_with('@') || DECLARING.contains(&first))
}
