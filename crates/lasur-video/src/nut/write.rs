//! Writes the plainest NUT: each frame follows a sync point, and states all that there is to say of it.

use std::io::{self, Write};

use crc::{Algorithm, CRC_32_CKSUM, Crc};
use lasur_css::Fraction;

use super::{MAIN_HEADER, SHORT, SIGNATURE, STREAM_HEADER, SYNC_POINT, Stream, flag};

static CHECKSUM: Crc<u32> = Crc::<u32>::new(&Algorithm { xorout: 0, ..CRC_32_CKSUM });
const STAMP_BITS: u64 = 7;

pub(crate) struct Writer<W> {
    output: W,
    ticks: Vec<Fraction>,
}

impl<W: Write> Writer<W> {
    pub fn new(mut output: W, streams: &[Stream]) -> io::Result<Self> {
        let (count, mut head) = (streams.len() as u64, Bytes(SIGNATURE.to_vec()));
        let mut main = Bytes::default();
        main.numbers([3, count, 1 << 15, count]);
        for stream in streams {
            main.numbers([*stream.tick.numer() as u64, *stream.tick.denom() as u64]);
        }
        // Every code but the reserved one means the same, and no bytes are ever left out.
        let flags = flag::KEY | flag::STAMP | flag::STREAM | flag::SIZE | flag::CHECKSUM;
        main.numbers([flags, 6, 0, 1, 0, 0, 0, 255, 0]);
        head.packet(MAIN_HEADER, main);
        for (index, stream) in (0..).zip(streams) {
            let mut header = Bytes::default();
            header.numbers([index, stream.class]).string(&stream.tag).numbers([index, STAMP_BITS, 1, 0, 0]);
            header.string(&stream.codec_data).numbers(stream.shape.iter().copied());
            head.packet(STREAM_HEADER, header);
        }
        output.write_all(&head.0)?;
        Ok(Self { output, ticks: streams.iter().map(|stream| stream.tick).collect() })
    }

    /// Writes a frame. NUT has no times below zero.
    pub fn write(&mut self, stream: usize, time: Fraction, frame: &[u8]) -> io::Result<()> {
        let stamp = (time / self.ticks[stream]).round().to_integer() as u64;
        let (mut head, mut point) = (Bytes::default(), Bytes::default());
        point.numbers([stamp * self.ticks.len() as u64 + stream as u64, 0]);
        head.packet(SYNC_POINT, point);
        let start = head.0.len();
        head.numbers([0, stream as u64, stamp + (1 << STAMP_BITS), frame.len() as u64]).checksum(start);
        self.output.write_all(&head.0)?;
        self.output.write_all(frame)
    }
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) -> &mut Self {
        for number in numbers {
            let higher = (1..=number.max(1).ilog2() / 7).rev().map(|place| (number >> (7 * place)) as u8 | 0x80);
            self.0.extend(higher.chain([number as u8 & 0x7f]));
        }
        self
    }

    fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.numbers([bytes.len() as u64]).0.extend(bytes);
        self
    }

    fn checksum(&mut self, start: usize) {
        self.0.extend(CHECKSUM.checksum(&self.0[start..]).to_be_bytes());
    }

    fn packet(&mut self, kind: u64, mut body: Self) {
        body.checksum(0);
        let (start, length) = (self.0.len(), body.0.len() as u64);
        self.0.extend(kind.to_be_bytes());
        self.numbers([length]);
        if length > SHORT {
            self.checksum(start);
        }
        self.0.extend(body.0);
    }
}
