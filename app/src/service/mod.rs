//! What the App and `precfix browse` both do: work out the state in force, teach, and back-test.

pub mod back_test;
pub mod detectors;
mod learned;
pub mod rulings;
pub mod state;
pub mod teaching;
pub mod verdicts;

pub use learned::Learned;

/// Runs git, the miner or file I/O off the threads that answer webhooks.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let span = tracing::Span::current();
    tokio::task::spawn_blocking(move || span.in_scope(work)).await?
}
