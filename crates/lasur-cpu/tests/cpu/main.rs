//! One suite for every back end: each width, each interleave, and with registers so few that spills are routine.

mod blend;
mod blur;
mod buffers;
mod control;
mod generator;
mod harness;
mod mesh;
mod operations;
mod random;
mod sampling;
mod stack;
mod video;
