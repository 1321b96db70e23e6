//! Reads the NUT that ffmpeg writes.

use std::io::{self, BufRead, BufReader, Read};

use lasur_css::Fraction;

use super::{MAIN_HEADER, SHORT, SIGNATURE, STREAM_HEADER, SYNC_POINT, Stream, flag};

/// A frame whose bytes are next to be read.
pub(crate) struct Packet {
    pub stream: usize,
    pub time: Fraction,
    pub length: usize,
    elision: usize,
}

/// What the first byte of a frame stands for.
#[derive(Clone, Copy, Default)]
struct Code {
    flags: u64,
    stream: u64,
    step: i64,
    size_unit: u64,
    size: u64,
    reserved: u64,
    elision: u64,
}

/// A stream's stamps are coded against the one before.
struct Clock {
    bits: u64,
    last: i64,
}

pub(crate) struct Reader<R> {
    input: BufReader<R>,
    pub streams: Vec<Stream>,
    clocks: Vec<Clock>,
    ticks: Vec<Fraction>,
    codes: Vec<Code>,
    /// Common first bytes, which frames leave out.
    elisions: Vec<Vec<u8>>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Self {
        let input = BufReader::new(input);
        Self { input, streams: vec![], clocks: vec![], ticks: vec![], codes: vec![], elisions: vec![vec![]] }
    }

    /// The next frame's header. Its bytes must then be taken with [`Self::read`].
    pub fn next(&mut self) -> io::Result<Option<Packet>> {
        while let Some(&first) = self.input.fill_buf()?.first() {
            if first == SIGNATURE[0] && self.codes.is_empty() {
                bytes(&mut self.input, SIGNATURE.len() as u64)?;
            } else if first == b'N' {
                self.read_header()?;
            } else {
                self.input.consume(1);
                return self.read_packet(first).map(Some);
            }
        }
        Ok(None)
    }

    pub fn read(&mut self, packet: &Packet, into: &mut [u8]) -> io::Result<()> {
        let elided = &self.elisions[packet.elision];
        if into.len() != packet.length || elided.len() > into.len() {
            return Err(io::Error::other("ffmpeg gave a frame of the wrong size"));
        }
        into[..elided.len()].copy_from_slice(elided);
        self.input.read_exact(&mut into[elided.len()..])
    }

    fn read_header(&mut self) -> io::Result<()> {
        let mut kind = [0; 8];
        self.input.read_exact(&mut kind)?;
        let length = number(&mut self.input)?;
        bytes(&mut self.input, if length > SHORT { 4 } else { 0 })?;
        let body = &mut &bytes(&mut self.input, length)?[..];
        match u64::from_be_bytes(kind) {
            // Headers are repeated now and then.
            MAIN_HEADER if self.codes.is_empty() => self.read_main_header(body)?,
            STREAM_HEADER if number(body)? == self.streams.len() as u64 => self.read_stream_header(body)?,
            SYNC_POINT => {
                let (coded, count) = (number(body)?, self.ticks.len().max(1) as u64);
                let time = at(&self.ticks, coded % count)? * i128::from(coded / count);
                for (clock, stream) in self.clocks.iter_mut().zip(&self.streams) {
                    clock.last = (time / stream.tick).to_integer() as i64;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_main_header(&mut self, body: &mut &[u8]) -> io::Result<()> {
        let [version, _streams, _distance, ticks] = numbers(body)?;
        if version > 3 {
            return Err(unexpected());
        }
        for _ in 0..ticks {
            let [above, below] = numbers(body)?.map(|part| i128::from(part.max(1)));
            self.ticks.push(Fraction::new(above, below));
        }
        let mut code = Code { size_unit: 1, ..Code::default() };
        while self.codes.len() < 256 {
            let [flags, count] = numbers(body)?;
            let fields = (0..count).map(|_| number(body)).collect::<io::Result<Vec<_>>>()?;
            let field = |index: usize| fields.get(index).copied();
            code = Code {
                flags,
                step: field(0).map_or(code.step, |n| if n % 2 == 1 { n.div_ceil(2) as i64 } else { -((n / 2) as i64) }),
                size_unit: field(1).unwrap_or(code.size_unit),
                stream: field(2).unwrap_or(code.stream),
                size: field(3).unwrap_or(0),
                reserved: field(4).unwrap_or(0),
                elision: field(7).unwrap_or(code.elision),
            };
            for index in 0..field(5).unwrap_or(code.size_unit.saturating_sub(code.size)).min(256) {
                if self.codes.len() == usize::from(b'N') {
                    self.codes.push(Code { flags: flag::INVALID, ..code });
                }
                self.codes.push(Code { size: code.size + index, ..code });
            }
        }
        for _ in 0..number(body)? {
            self.elisions.push(string(body)?);
        }
        Ok(())
    }

    fn read_stream_header(&mut self, body: &mut &[u8]) -> io::Result<()> {
        let (class, tag) = (number(body)?, string(body)?);
        let [tick, bits, _distance, _delay, _flags] = numbers(body)?;
        let codec_data = string(body)?;
        let shape = (0..if class == 0 { 5 } else { 3 }).map(|_| number(body)).collect::<Result<_, _>>()?;
        self.streams.push(Stream { class, tag, tick: *at(&self.ticks, tick)?, codec_data, shape });
        self.clocks.push(Clock { bits: bits.min(32), last: 0 });
        Ok(())
    }

    fn read_packet(&mut self, code: u8) -> io::Result<Packet> {
        let (code, input) = (*at(&self.codes, code.into())?, &mut self.input);
        let flags = code.flags ^ if code.flags & flag::CODED == 0 { 0 } else { number(input)? };
        if flags & flag::INVALID != 0 {
            return Err(unexpected());
        }
        let mut field = |flag: u64| (flags & flag != 0).then(|| number(input)).transpose();
        let stream = field(flag::STREAM)?.unwrap_or(code.stream);
        let &Clock { bits, last } = at(&self.clocks, stream)?;
        let stamp = match field(flag::STAMP)? {
            None => last + code.step,
            Some(whole) if whole >> bits > 0 => (whole - (1 << bits)) as i64,
            Some(low) => {
                let mask = (1 << bits) - 1;
                let least = last - mask / 2;
                least + ((low as i64 - least) & mask)
            }
        };
        let length = code.size + code.size_unit * field(flag::SIZE)?.unwrap_or(0);
        field(flag::MATCH_TIME)?;
        let elision = Some(field(flag::ELISION)?.unwrap_or(code.elision)).filter(|_| length <= SHORT).unwrap_or(0);
        at(&self.elisions, elision)?;
        for _ in 0..field(flag::RESERVED)?.unwrap_or(code.reserved) {
            number(input)?;
        }
        bytes(input, if flags & flag::CHECKSUM == 0 { 0 } else { 4 })?;
        let stream = stream as usize;
        self.clocks[stream].last = stamp;
        let time = self.streams[stream].tick * i128::from(stamp);
        Ok(Packet { stream, time, length: length as usize, elision: elision as usize })
    }
}

fn unexpected() -> io::Error {
    io::Error::other("ffmpeg's output is not as expected")
}

fn at<T>(table: &[T], index: u64) -> io::Result<&T> {
    table.get(index as usize).ok_or_else(unexpected)
}

/// Seven bits to a byte, highest first.
fn number(input: &mut impl Read) -> io::Result<u64> {
    let (mut number, mut byte) = (0, [0x80]);
    while byte[0] >= 0x80 {
        input.read_exact(&mut byte)?;
        number = number << 7 | u64::from(byte[0] & 0x7f);
    }
    Ok(number)
}

fn numbers<const N: usize>(input: &mut impl Read) -> io::Result<[u64; N]> {
    let mut numbers = [0; N];
    for place in &mut numbers {
        *place = number(input)?;
    }
    Ok(numbers)
}

fn bytes(input: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let is_whole = input.take(length).read_to_end(&mut bytes)? as u64 == length;
    if is_whole { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn string(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = number(input)?;
    bytes(input, length)
}
