//! The types of a lambda's parameters, where it is given the elements of one of the JDK's containers.

use super::scope::Variable;
use super::types::Type;
use super::unit::Unit;
use crate::java::{Kind, Role};

/// Each container, with its methods whose lambda takes nothing but elements.
const ELEMENT_METHODS: [(&str, &str); 4] = [
    (
        "java.util.stream.Stream",
        "filter map flatMap mapToInt mapToLong mapToDouble peek forEach forEachOrdered anyMatch allMatch \
         noneMatch takeWhile dropWhile sorted min max",
    ),
    ("java.util.Optional", "filter map flatMap ifPresent ifPresentOrElse"),
    ("java.util.Collection", "removeIf replaceAll sort"),
    ("java.lang.Iterable", "forEach"),
];

/// The methods of a map whose lambda takes a key and then a value.
const ENTRY_METHODS: [&str; 5] = ["forEach", "replaceAll", "compute", "computeIfAbsent", "computeIfPresent"];

impl<'t> Unit<'t> {
    /// The type of a lambda's parameter that states none.
    pub(super) fn lambda_parameter_type(&self, parameter: &Variable<'t>) -> Option<Type> {
        let lambda = parameter.name.enclosing(&[Kind::Lambda])?;
        let call = lambda.passed_to().filter(|call| call.kind() == Kind::Call)?;
        let (name, receiver) = (call.name(), self.type_of(call.child(Role::Object)?)?);
        let mut containers =
            ELEMENT_METHODS.iter().filter(|(_, methods)| methods.split(' ').any(|each| each == name));
        if let Some(mut container) = containers.find_map(|(class, _)| self.as_supertype(&receiver, class)) {
            return container.arguments.pop()?.known();
        }
        let map = self.as_supertype(&receiver, "java.util.Map").filter(|_| ENTRY_METHODS.contains(&name))?;
        let earlier = lambda.child(Role::Parameters)?.parts().take_while(|other| *other != parameter.name);
        map.arguments.into_iter().nth(earlier.count())?.known()
    }
}
