//! Counts for monitoring. None of them names an installation or a repository.

use prometheus::{IntCounter, Registry};

/// Totals since the server started.
pub struct Counters {
    pub registry: Registry,
    pub deliveries: IntCounter,
    pub refused_deliveries: IntCounter,
    pub suggestions: IntCounter,
    pub failed_attempts: IntCounter,
    pub poll_rounds: IntCounter,
}

impl Default for Counters {
    fn default() -> Self {
        let registry = Registry::new();
        let counter = |name: &str, help: &str| {
            let counter = IntCounter::new(name, help).expect("the name is valid");
            registry.register(Box::new(counter.clone())).expect("each name is used once");
            counter
        };
        Self {
            deliveries: counter("precfix_deliveries_total", "Webhooks with a right signature."),
            refused_deliveries: counter(
                "precfix_refused_deliveries_total",
                "Webhooks with a wrong signature.",
            ),
            suggestions: counter("precfix_suggestions_total", "Suggestion comments posted."),
            failed_attempts: counter(
                "precfix_failed_attempts_total",
                "Attempts at a job that ended in an error.",
            ),
            poll_rounds: counter("precfix_poll_rounds_total", "Times that reading the votes was queued."),
            registry,
        }
    }
}
