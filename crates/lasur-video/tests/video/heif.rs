//! Builds HEIF files as cameras do, which no encoder at hand can.

use crate::studio::*;

pub fn boxed(kind: &str, content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32 + 8).to_be_bytes(), kind.as_bytes(), content].concat()
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub fn halves(halves: &[u16]) -> Vec<u8> {
    halves.iter().flat_map(|half| half.to_be_bytes()).collect()
}

#[derive(Clone)]
pub struct Item {
    pub kind: &'static str,
    pub bytes: Vec<u8>,
    pub properties: Vec<Vec<u8>>,
    /// Items are numbered from 1.
    pub references: Option<(&'static str, Vec<u16>)>,
    pub is_hidden: bool,
}

impl Item {
    /// A 64x64 picture in full-range BT.601, from a source of ffmpeg's.
    pub fn coded(studio: &Studio, source: &str, pixels: &str) -> Self {
        let convert = format!("scale=out_range=pc:out_color_matrix=bt601,format={pixels}");
        let tags = "-color_range pc -colorspace smpte170m -frames:v 1 -tag:v hvc1";
        studio.ffmpeg(&format!("-f lavfi -i {source},{convert} {X265}:qp=1 {tags} tile.mp4"));
        let file = studio.read("tile.mp4");
        let find = |kind: &str| {
            let at = file.windows(4).position(|word| word == kind.as_bytes()).unwrap() - 4;
            &file[at..][..u32::from_be_bytes(*file[at..].first_chunk().unwrap()) as usize]
        };
        let properties = vec![find("hvcC").into(), boxed("ispe", &words(&[0, 64, 64]))];
        Self { kind: "hvc1", bytes: find("mdat")[8..].into(), properties, references: None, is_hidden: false }
    }

    pub fn flat(studio: &Studio, colour: &str) -> Self {
        Self::coded(studio, &format!("color={colour}:s=64x64,format=rgb24"), "yuv420p")
    }

    /// Two rows of two tiles.
    pub fn grid([width, height]: [u16; 2], tiles: [u16; 4]) -> Self {
        let (bytes, extent) =
            (halves(&[0, 0x0101, width, height]), boxed("ispe", &words(&[0, width.into(), height.into()])));
        Self {
            kind: "grid",
            bytes,
            properties: vec![extent],
            references: Some(("dimg", tiles.into())),
            is_hidden: false,
        }
    }

    pub fn with(mut self, kind: &str, content: &[u8]) -> Self {
        self.properties.push(boxed(kind, content));
        self
    }

    pub fn referring(self, kind: &'static str, to: u16) -> Self {
        Self { references: Some((kind, vec![to])), ..self }
    }

    pub fn auxiliary(self, name: &str, to: u16) -> Self {
        self.with("auxC", format!("\0\0\0\0{name}\0").as_bytes()).referring("auxl", to)
    }
}

pub fn build(items: &[Item], primary: u16) -> Vec<u8> {
    let count = items.len() as u16;
    let head = |mut offset: u32| {
        let (mut list, mut places, mut map) =
            (halves(&[0, 0, count]), halves(&[0, 0, 0x4400, count]), words(&[0, count.into()]));
        let (mut references, mut properties) = (words(&[0]), Vec::new());
        for (id, item) in (1..).zip(items) {
            list.extend(boxed(
                "infe",
                &[&halves(&[0x0200, item.is_hidden.into(), id, 0]), item.kind.as_bytes(), b"\0"].concat(),
            ));
            places.extend([halves(&[id, 0, 1]), words(&[offset, item.bytes.len() as u32])].concat());
            offset += item.bytes.len() as u32;
            map.extend([0, id as u8, item.properties.len() as u8]);
            for property in &item.properties {
                properties.push(&property[..]);
                map.push(properties.len() as u8 | if &property[4..8] == b"ispe" { 0 } else { 0x80 });
            }
            if let Some((kind, to)) = &item.references {
                references.extend(boxed(kind, &[halves(&[id, to.len() as u16]), halves(to)].concat()));
            }
        }
        let meta = [
            words(&[0]),
            boxed("hdlr", &[&[0; 8][..], b"pict", &[0; 13]].concat()),
            boxed("pitm", &halves(&[0, 0, primary])),
            boxed("iinf", &list),
            boxed("iref", &references),
            boxed("iprp", &[boxed("ipco", &properties.concat()), boxed("ipma", &map)].concat()),
            boxed("iloc", &places),
        ];
        [boxed("ftyp", b"heic\0\0\0\0mif1heic"), boxed("meta", &meta.concat())].concat()
    };
    let data: Vec<_> = items.iter().flat_map(|item| item.bytes.clone()).collect();
    [head(head(0).len() as u32 + 8), boxed("mdat", &data)].concat()
}
