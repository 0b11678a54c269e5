//! The dashboard, through plain HTTP and in a real browser.

mod access;
mod browser;
mod conventions;
mod detectors;
mod editor;
mod editor_browser;
mod figures;
mod findings;
mod pages;
mod sign_in;
mod states;
mod steering;
mod steering_browser;
pub mod visitor;
