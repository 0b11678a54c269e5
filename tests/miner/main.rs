//! The miner through its public interface: Java in, Java out.

mod analogy;
mod bounds;
mod calibration;
mod confinement;
mod edits;
mod files;
mod fit;
mod guards;
mod history;
mod layout;
mod limits;
mod noise;
mod paper;
mod properties;
mod replay;
mod repo;
mod review;
mod security;
mod shop;
mod simulation;
mod study;
mod teaching;
mod template_file;
mod trace;
mod unreadable;
mod vetting;
