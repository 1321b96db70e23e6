//! Runs ffprobe and reads its answer a line at a time, so that a long list of packets takes no memory.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::str::FromStr;

use super::stamps::{Packet, Stamps};
use crate::error::Fault;
use crate::pipe::Role;
use crate::process::{Children, ffprobe};
use crate::sniff::Format;
use crate::source::Source;

/// What is said of a stream, a frame or the file. Keys are in lower case, and side data lies among the rest.
#[derive(Default)]
pub(super) struct Section(BTreeMap<String, String>);

impl Section {
    /// The value, or "" if there is none.
    pub fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key).parse().ok()
    }

    fn add(&mut self, key: &str, value: &str) {
        let key = if key.starts_with("side_data_list.") { key.rsplit('.').next().unwrap_or(key) } else { key };
        if !matches!(value, "N/A" | "unknown") {
            self.0.entry(key.to_ascii_lowercase()).or_insert_with(|| value.into());
        }
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub file: Section,
    pub streams: BTreeMap<usize, Section>,
    pub first_frame: Section,
    pub stamps: BTreeMap<usize, Stamps>,
    pub packets: u64,
    pub damage: Option<String>,
}

impl Report {
    pub fn ask(source: &Source, format: Format, questions: &[&str], children: &Children) -> Result<Self, Fault> {
        let mut command = ffprobe();
        command.args(["-of", "flat"]).args(questions);
        source.give(&mut command, format, Role::Probe)?;
        let (mut process, output) = children.start(command)?;
        let (mut report, mut packet) = (Self::default(), Packet::default());
        for line in BufReader::new(output).split(b'\n') {
            let line = line?;
            let line = String::from_utf8_lossy(&line);
            let Some((path, value)) = line.trim_end().split_once('=') else { continue };
            let value = value.trim_matches('"');
            let mut parts = path.splitn(4, '.');
            match [(); 4].map(|()| parts.next().unwrap_or_default()) {
                ["format", key, "", _] => report.file.add(key, value),
                ["streams", _, index, key] => {
                    report.streams.entry(index.parse().unwrap_or_default()).or_default().add(key, value);
                }
                ["frames", _, "0", key] => report.first_frame.add(key, value),
                ["packets", _, _, "stream_index"] => packet.stream = value.parse().unwrap_or_default(),
                ["packets", _, _, "pts"] => packet.shown = value.parse().ok(),
                ["packets", _, _, "dts"] => packet.decoded = value.parse().ok(),
                ["packets", _, _, "duration"] => packet.duration = value.parse().unwrap_or_default(),
                // This is the last that is said of a packet.
                ["packets", _, _, "flags"] => {
                    (packet.is_key, packet.is_hidden) = (value.contains('K'), value.contains('D'));
                    report.packets += 1;
                    report.stamps.entry(packet.stream).or_default().add(&packet, format.is_broadcast());
                }
                _ => {}
            }
        }
        process.finish()?;
        report.damage = process.log.damage(format.is_broadcast());
        Ok(report)
    }
}
