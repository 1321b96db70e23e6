//! A pixel's colour while a pass computes it, in either form of alpha.

use lasur_ir::{Builder, Value};

/// Red, green, blue and alpha, each from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) enum Colour {
    Straight([Value; 4]),
    /// Colour may be above alpha. It then adds light to what lies behind.
    Premultiplied([Value; 4]),
    /// Any four numbers, as a buffer holds them. They are the same in either form.
    Data([Value; 4]),
}

impl Colour {
    pub(crate) fn premultiplied(self, b: &Builder) -> [Value; 4] {
        match self {
            Self::Premultiplied(channels) | Self::Data(channels) => channels,
            Self::Straight(channels) => map_rgb(channels, |channel| b.mul(channel, channels[3])),
        }
    }

    /// Colour above alpha is clamped here, and only here.
    pub(crate) fn straight(self, b: &Builder) -> [Value; 4] {
        match self {
            Self::Straight(channels) | Self::Data(channels) => channels,
            Self::Premultiplied(channels) => {
                let scale = b.div(1.0, channels[3]);
                map_rgb(channels, |channel| b.saturate(b.mul(channel, scale)))
            }
        }
    }

    /// Changes the channels, and keeps their form.
    pub(crate) fn map(self, change: impl FnOnce([Value; 4]) -> [Value; 4]) -> Self {
        match self {
            Self::Straight(channels) => Self::Straight(change(channels)),
            Self::Premultiplied(channels) => Self::Premultiplied(change(channels)),
            Self::Data(channels) => Self::Data(change(channels)),
        }
    }
}

pub(crate) fn map_rgb([red, green, blue, alpha]: [Value; 4], mut change: impl FnMut(Value) -> Value) -> [Value; 4] {
    [change(red), change(green), change(blue), alpha]
}
