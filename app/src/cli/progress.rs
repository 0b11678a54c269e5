//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use miner::Progress;

use crate::render::terminal::plain;

pub fn with_bar<T>(work: impl FnOnce(&(dyn Fn(Progress<'_>) + Sync)) -> T) -> T {
    let style =
        ProgressStyle::with_template("{prefix:>10.bold} [{bar:30}] {human_pos}/{human_len} {wide_msg}")
            .expect("a valid template");
    let bar = ProgressBar::new(0).with_style(style.progress_chars("=> "));
    let result = work(&|progress| {
        if progress.done == 0 {
            let (verb, unit) = crate::render::stage(progress.stage);
            bar.set_prefix(verb);
            bar.set_message(format!("{unit}  {}", plain(progress.repository)));
            bar.set_length(progress.total as u64);
        }
        bar.set_position(progress.done as u64);
    });
    bar.finish_and_clear();
    result
}
