//! Tests of the public API. Every picture is rendered on every back end that runs here, and must be the same on all.

mod access;
mod alpha;
mod custom;
mod dialects;
mod frames;
mod images;
mod language;
mod options;
mod output;
mod running;
mod settings;
mod support;
mod transitions;
