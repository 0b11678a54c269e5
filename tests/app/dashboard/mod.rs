//! The dashboard, through plain HTTP and in a real browser.

mod access;
mod browser;
mod detectors;
mod editor;
mod editor_browser;
mod pages;
mod sign_in;
pub mod visitor;
