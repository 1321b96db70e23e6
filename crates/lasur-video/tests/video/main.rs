//! Everything here runs the real ffmpeg, on tiny clips that it makes.
//!
//! To try an ffmpeg that lacks the encoders for those clips, put it first on the PATH and name a full one in
//! `LASUR_TEST_FFMPEG`.

mod encoding;
mod failures;
mod footage;
mod heif;
mod pipes;
mod sound;
mod stills;
mod studio;
mod timing;
