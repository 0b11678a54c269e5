//! Lets a type keep a value that a higher layer works out from it.
//!
//! For example, a rule is plain text in `model`, and `java` parses it. The rule keeps the parsed
//! form in a `Derived`, so it is parsed only once and `model` need not know what a syntax tree is.

use std::any::Any;
use std::sync::OnceLock;

/// A slot that is filled once. Every use of one slot must ask for the same type.
#[derive(Default)]
pub(crate) struct Derived(OnceLock<Box<dyn Any + Send + Sync>>);

impl Derived {
    pub fn of<T: Any + Send + Sync>(value: T) -> Self {
        Self(OnceLock::from(Box::new(value) as Box<dyn Any + Send + Sync>))
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.get()?.downcast_ref()
    }

    pub fn get_or_init<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(|| Box::new(compute())).downcast_ref().expect("each slot is used with one type")
    }
}
