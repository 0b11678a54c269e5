//! Opens the method that a call runs, where a summary cannot answer. Summaries first rule most out.

use std::rc::Rc;

use super::Summary;
use crate::java::{Node, Unit, name_key, parse_file, split_package};

impl Summary {
    fn calls(&self, name: &str) -> bool {
        self.calls.binary_search(&name_key(name)).is_ok()
    }
}

impl<'t> Unit<'t> {
    /// Gives `ask` the file of a call's method, parsed where it has that method's name. `None` unless the
    /// method calls something named `wanted`: itself or, with `goes_deeper`, through another of its file.
    pub(in crate::java) fn with_helper<T>(
        &self,
        call: Node<'t>,
        wanted: Option<&str>,
        goes_deeper: bool,
        ask: impl FnOnce(&Unit<'_>) -> T,
    ) -> Option<T> {
        let class = &self.summary(call)?.class;
        let all = self.whole_summaries(class)?;
        let leads_to = |method: &Summary, wanted: &str| {
            method.calls(wanted)
                || goes_deeper
                    && all.methods.iter().any(|next| next.calls(wanted) && method.calls(&next.name))
        };
        let mut namesakes = all.methods.iter().filter(|method| method.name == call.name());
        namesakes.find(|method| wanted.is_none_or(|wanted| leads_to(method, wanted)))?;

        let key = (class.clone(), call.name());
        let known = self.helpers.borrow().get(&key).cloned();
        let tree = match known {
            Some(tree) => tree,
            None => {
                let (package, top) = split_package(class);
                let own = self.declares(class).then(|| self.tree.text().to_owned());
                let text = own.or_else(|| self.classpath.source(package, top))?;
                Rc::new(parse_file(text, |member| member.words().any(|word| word == call.name())))
            }
        };
        self.helpers.borrow_mut().insert(key, Rc::clone(&tree));
        let there = Unit::new(&tree, self.classpath);
        there.reread_summaries.get_or_init(|| all);
        Some(ask(&there))
    }
}
