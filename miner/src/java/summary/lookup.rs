//! Finds the summary of what a call runs.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{NullReturn, Summary, When};
use crate::java::{Kind, Node, Type, Unit, simple_name, split_package};

/// A null that is handed up through more methods than this is seldom the last caller's business.
const MAX_FORWARDS: usize = 3;

/// Why a call can give null.
pub(crate) struct NullSource {
    /// The method in the organization's code that has the `return`, or the `@Nullable`.
    pub method: Arc<Summary>,
    /// `None` where only the annotation says so.
    pub exit: Option<NullReturn>,
    /// The method outside that code whose result it returns, such as `java.util.Map` and `get`.
    pub library_call: Option<(SmolStr, SmolStr)>,
    /// How many methods lie between the one that was called and `method`.
    pub depth: usize,
}

impl Summary {
    /// Where one of its lines is, such as `Stock.java:17`.
    pub fn place(&self, line: u32) -> String {
        format!("{}.java:{line}", split_package(&self.class).1)
    }
}

impl<'t> Unit<'t> {
    /// The one method of a class that has this name and these parameters. An unknown type fits any.
    fn method_of(&self, class: &str, name: &str, parameters: &[Type]) -> Option<Arc<Summary>> {
        let (package, top) = split_package(class);
        let file;
        let all = if self.declares(class) {
            self.own_summaries(name)
        } else {
            file = self.classpath.summaries(package, top).filter(|_| !package.starts_with("java."))?;
            let key = |each: &Arc<Summary>| (each.class.as_str(), each.name.as_str()).cmp(&(class, name));
            &file.methods[file.methods.partition_point(|each| key(each).is_lt())
                ..file.methods.partition_point(|each| key(each).is_le())]
        };
        let namesakes = all.iter().filter(|each| each.class == class);
        let mut found = Vec::from_iter(namesakes.filter(|each| each.parameters.len() == parameters.len()));
        if found.len() > 1 {
            found.retain(|each| {
                each.parameters
                    .iter()
                    .zip(parameters)
                    .all(|(own, wanted)| wanted.name == "?" || own.kind == simple_name(&wanted.name))
            });
        }
        found.pop().filter(|_| found.is_empty()).cloned()
    }

    /// A method of an interface `Orders` is taken to run in `OrdersImpl`, if there is one.
    fn implementation(&self, declared: Arc<Summary>, parameters: &[Type]) -> Arc<Summary> {
        let (package, name) = split_package(&declared.class);
        let mut classes = [".", ".impl."]
            .into_iter()
            .filter(|_| !declared.has_body)
            .map(|between| format!("{package}{between}{name}Impl"));
        classes.find_map(|class| self.method_of(&class, &declared.name, parameters)).unwrap_or(declared)
    }

    /// The summary of what a call or `new` runs, if that is in the organization's code and is known.
    pub fn summary(&self, call: Node<'t>) -> Option<Arc<Summary>> {
        let callee = self
            .callee(call)
            .filter(|callee| call.kind().is_invocation() && !callee.owner.starts_with("java."))?;
        let name = if call.kind() == Kind::New { simple_name(&callee.owner) } else { call.name() };
        Some(
            self.implementation(self.method_of(&callee.owner, name, &callee.parameters)?, &callee.parameters),
        )
    }

    /// Each way in which a call into the organization's code can give null, the nearest first.
    pub fn null_sources(&self, call: Node<'t>) -> Vec<NullSource> {
        let (mut sources, mut layer) = (Vec::new(), Vec::from_iter(self.summary(call)));
        let mut seen = FxHashSet::default();
        for depth in 0..=MAX_FORWARDS {
            // Recursive methods lead to each other by very many ways.
            layer.retain(|method| {
                seen.insert((method.class.clone(), method.name.clone(), method.parameters.len()))
            });
            let mut next = Vec::new();
            for method in layer {
                let source = |exit, library_call| NullSource {
                    method: Arc::clone(&method),
                    exit,
                    library_call,
                    depth,
                };
                sources.extend(method.null_returns.iter().map(|exit| source(Some(*exit), None)));
                sources.extend(method.is_declared_nullable.then(|| source(None, None)));
                for forward in &method.forwards {
                    let owner =
                        self.declaring_type(&Type::named(&forward.owner), &forward.name, forward.arity).name;
                    let unknown = vec![Type::unknown(); forward.arity];
                    let found = [&forward.owner, &owner]
                        .into_iter()
                        .find_map(|class| self.method_of(class, &forward.name, &unknown));
                    match found {
                        Some(inner) => next.push(self.implementation(inner, &unknown)),
                        None => {
                            let exit = NullReturn { line: forward.line, when: When::Otherwise };
                            let is_nullable = self.is_nullable_method(&owner, &forward.name, forward.arity);
                            sources.extend(
                                is_nullable.then(|| source(Some(exit), Some((owner, forward.name.clone())))),
                            );
                        }
                    }
                }
            }
            layer = next;
        }
        sources
    }
}
