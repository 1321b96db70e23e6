//! NUT, ffmpeg's own container, which carries frames and sound through the pipes.
//!
//! Coming from ffmpeg it gives each frame its exact time. Going there it puts picture and sound in one pipe, so the
//! order in which ffmpeg would read two cannot matter.

mod read;
mod write;

use lasur_css::Fraction;

pub(crate) use read::Reader;
pub(crate) use write::Writer;

const SIGNATURE: &[u8] = b"nut/multimedia container\0";
const MAIN_HEADER: u64 = 0x4e4d_7a56_1f5f_04ad;
const STREAM_HEADER: u64 = 0x4e53_1140_5bf2_f9db;
const SYNC_POINT: u64 = 0x4e4b_e4ad_eeca_4569;
/// A packet that is longer has a checksum after its length, and a frame that is longer has no bytes left out.
const SHORT: u64 = 4096;

/// What a frame's header holds.
mod flag {
    pub const KEY: u64 = 1;
    pub const STAMP: u64 = 8;
    pub const STREAM: u64 = 16;
    pub const SIZE: u64 = 32;
    pub const CHECKSUM: u64 = 64;
    pub const RESERVED: u64 = 128;
    pub const ELISION: u64 = 1024;
    pub const MATCH_TIME: u64 = 2048;
    pub const CODED: u64 = 4096;
    pub const INVALID: u64 = 8192;
}

/// One stream's header.
#[derive(Clone, Debug)]
pub(crate) struct Stream {
    /// 0 for video and 1 for sound.
    pub class: u64,
    pub tag: Vec<u8>,
    /// Seconds to a step of its stamps.
    pub tick: Fraction,
    pub codec_data: Vec<u8>,
    /// For video its sides, a pixel's sides and a zero. For sound its rate, a one and its channels.
    pub shape: Vec<u64>,
}
