//! Decodes a HEIF picture with libheif's converter.

use std::fs;
use std::io;
use std::process::{Command, Stdio};

use lasur_graph::Image;

use super::Still;
use crate::Error;
use crate::boxes::Fields;
use crate::error::Fault;
use crate::process::Children;

/// Its name since libheif 1.18, and before.
const PROGRAMS: [&str; 2] = ["heif-dec", "heif-convert"];

/// The picture's samples, upright, or `None` if the converter is not installed.
pub(super) fn decode(still: &Still<'_>, children: &Children) -> Result<Option<Image>, Fault> {
    let folder = tempfile::Builder::new().prefix("lasur-").tempdir()?;
    fs::write(folder.path().join("in.heif"), primary_alone(still))?;
    for program in PROGRAMS {
        let mut command = Command::new(program);
        command.args(["in.heif", "out.png"]).current_dir(&folder).stdin(Stdio::null());
        let (mut process, mut chatter) = match children.start(command) {
            Err(Fault::Whole(Error::Missing(_))) => continue,
            started => started?,
        };
        io::copy(&mut chatter, &mut io::sink())?;
        process.finish()?;
        let png =
            fs::read(folder.path().join("out.png")).map_err(|_| Fault::new(format!("{program} gave no picture")))?;
        let image = lasur_media::decode(&without_tags(&png).unwrap_or_default()).map_err(Fault::new)?;
        if image.size() != still.info.size {
            return Err(Fault::new(format!("{program} gave {} of a picture of {}", image.size(), still.info.size)));
        }
        return Ok(Some(image));
    }
    Ok(None)
}

/// The converter writes every picture that is not hidden, under names that do not say which is the primary.
fn primary_alone(still: &Still<'_>) -> Vec<u8> {
    let mut file = still.file.to_vec();
    for (_, item) in still.heif.items.iter().filter(|&(&id, item)| id != still.heif.primary && item.flags_at > 0) {
        file[item.flags_at] |= u8::from(item.sides().is_some());
    }
    file
}

/// Some versions copy the EXIF, which would turn the picture twice, and none says all there is of its colour.
fn without_tags(png: &[u8]) -> Option<Vec<u8>> {
    let mut rest = Fields(png);
    let mut kept = rest.bytes(8)?.to_vec();
    while let Some(length) = { rest }.number(4) {
        let chunk = rest.bytes(length as usize + 12)?;
        if chunk[4].is_ascii_uppercase() {
            kept.extend(chunk);
        }
    }
    Some(kept)
}
