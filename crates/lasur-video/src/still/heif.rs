//! The items of a HEIF file, which is what AVIF and HEIC are: pictures, tiles, thumbnails and maps.

use std::collections::BTreeMap;

use crate::boxes::Fields;

#[derive(Default)]
pub(super) struct Item<'a> {
    pub kind: &'a [u8],
    /// The offset in the file of the byte whose lowest bit hides it.
    pub flags_at: usize,
    /// Each with its type, in the order in which they apply.
    pub properties: Vec<(&'a [u8], Fields<'a>)>,
    /// The items that it refers to, each with the type of the reference.
    pub references: Vec<(&'a [u8], u64)>,
    /// The pieces of its bytes. One that lies outside the file is `None`.
    pub extents: Vec<Option<&'a [u8]>>,
}

impl<'a> Item<'a> {
    pub fn property(&self, kind: &[u8]) -> Option<Fields<'a>> {
        self.properties.iter().find(|found| found.0 == kind).map(|found| found.1)
    }

    pub fn referred(&self, kind: &[u8]) -> impl Iterator<Item = u64> {
        self.references.iter().filter(move |found| found.0 == kind).map(|found| found.1)
    }

    /// Its size as it is stored.
    pub fn sides(&self) -> Option<[u32; 2]> {
        let mut fields = self.property(b"ispe")?;
        fields.number(4)?;
        Some([fields.number(4)? as u32, fields.number(4)? as u32])
    }

    /// Its columns and rows of tiles, if it is a grid.
    pub fn grid(&self) -> Option<[u32; 2]> {
        let &[_version, _flags, rows, columns] =
            self.extents.first().filter(|_| self.kind == b"grid")?.as_ref()?.first_chunk()?;
        Some([columns, rows].map(|count| u32::from(count) + 1))
    }

    pub fn length(&self) -> usize {
        self.extents.iter().flatten().map(|extent| extent.len()).sum()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.extents.iter().flatten().copied().collect::<Vec<_>>().concat()
    }
}

pub(super) struct Heif<'a> {
    pub primary: u64,
    pub items: BTreeMap<u64, Item<'a>>,
}

/// Takes a full box's version and flags.
fn version(fields: &mut Fields<'_>) -> Option<(u64, u64)> {
    Some((fields.number(1)?, fields.number(3)?))
}

/// Numbers of items have two bytes in a box's early versions, and four later.
fn width(is_wide: bool) -> usize {
    if is_wide { 4 } else { 2 }
}

impl<'a> Heif<'a> {
    /// `None` if the boxes are damaged.
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        let mut meta = Fields(file).find(b"meta")?;
        version(&mut meta)?;
        let mut primary = meta.find(b"pitm")?;
        let primary = version(&mut primary).and_then(|(version, _)| primary.number(width(version > 0)))?;
        let mut heif = Self { primary, items: BTreeMap::new() };
        heif.read_items(meta.find(b"iinf")?, file)?;
        heif.read_properties(meta.find(b"iprp")?)?;
        heif.read_places(meta.find(b"iloc")?, [Some(file), meta.find(b"idat").map(|data| data.0)])?;
        meta.find(b"iref").map_or(Some(()), |references| heif.read_references(references))?;
        heif.items.contains_key(&primary).then_some(heif)
    }

    pub fn picture(&self) -> &Item<'a> {
        &self.items[&self.primary]
    }

    /// The picture's alpha, with its number. Depth and gain maps hang on it in the same way, under other names.
    pub fn alpha(&self) -> Option<(u64, &Item<'a>)> {
        const NAMES: [&[u8]; 3] = [
            b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0",
            b"urn:mpeg:hevc:2015:auxid:1\0",
            b"urn:mpeg:avc:2015:auxid:1\0",
        ];
        self.items.iter().map(|(&id, item)| (id, item)).find(|(_, item)| {
            let name = item.property(b"auxC").and_then(|fields| fields.0.get(4..)).unwrap_or_default();
            item.referred(b"auxl").any(|id| id == self.primary) && NAMES.iter().any(|known| name.starts_with(known))
        })
    }

    /// The items that one is made of, or else itself.
    pub fn tiles<'b>(&'b self, item: &'b Item<'a>) -> Vec<&'b Item<'a>> {
        let tiles: Vec<_> = item.referred(b"dimg").filter_map(|id| self.items.get(&id)).collect();
        if tiles.is_empty() { vec![item] } else { tiles }
    }

    /// Whether an item is a grid whose tiles leave a part of it bare.
    pub fn has_gaps(&self, item: &Item<'a>) -> bool {
        let (Some(grid), Some(whole), tiles) = (item.grid(), item.sides(), self.tiles(item)) else { return false };
        let falls_short = |tile: [u32; 2]| (0..2).any(|axis| tile[axis].saturating_mul(grid[axis]) < whole[axis]);
        tiles.len() != (grid[0] * grid[1]) as usize || tiles[0].sides().is_some_and(falls_short)
    }

    fn read_items(&mut self, mut list: Fields<'a>, file: &[u8]) -> Option<()> {
        version(&mut list).and_then(|(version, _)| list.number(width(version > 0)))?;
        for (_, mut entry) in list.boxes() {
            let flags_at = entry.0.as_ptr().addr() - file.as_ptr().addr() + 3;
            let id = version(&mut entry).and_then(|(version, _)| entry.number(width(version > 2)))?;
            let (_protection, kind) = (entry.number(2)?, entry.bytes(4).unwrap_or_default());
            self.items.insert(id, Item { kind, flags_at, ..Item::default() });
        }
        Some(())
    }

    fn read_properties(&mut self, both: Fields<'a>) -> Option<()> {
        let properties: Vec<_> = both.find(b"ipco")?.boxes().collect();
        for (_, mut map) in both.boxes().filter(|found| found.0 == b"ipma") {
            let (version, flags) = version(&mut map)?;
            let (bytes, mask) = if flags & 1 == 0 { (1, 0x7f) } else { (2, 0x7fff) };
            for _ in 0..map.number(4)? {
                let item = self.items.entry(map.number(width(version > 0))?).or_default();
                for _ in 0..map.number(1)? {
                    let index = (map.number(bytes)? as usize & mask).checked_sub(1);
                    item.properties.extend(index.and_then(|index| properties.get(index)));
                }
            }
        }
        Some(())
    }

    /// `stores` are what each method of construction counts its offsets in.
    fn read_places(&mut self, mut list: Fields<'a>, stores: [Option<&'a [u8]>; 2]) -> Option<()> {
        let ((version, _), widths) = (version(&mut list)?, list.number(2)? as usize);
        let [offset_width, length_width, base_width, index_width] = [12, 8, 4, 0].map(|shift| widths >> shift & 15);
        for _ in 0..list.number(width(version > 1))? {
            let item = self.items.entry(list.number(width(version > 1))?).or_default();
            let method = list.number(if version > 0 { 2 } else { 0 })? as usize & 15;
            let (other_file, base, count) = (list.number(2)?, list.number(base_width)?, list.number(2)?);
            let store = stores.get(method).copied().flatten().filter(|_| other_file == 0);
            // Extents that take no bytes to describe are all the same one.
            for _ in 0..if offset_width + length_width == 0 { count.min(1) } else { count } {
                list.number(if version > 0 { index_width } else { 0 })?;
                let (offset, length) = (list.number(offset_width)?, list.number(length_width)?);
                let rest = store.and_then(|store| store.get(usize::try_from(base.checked_add(offset)?).ok()?..));
                item.extents
                    .push(rest.and_then(|rest| if length == 0 { Some(rest) } else { rest.get(..length as usize) }));
            }
        }
        Some(())
    }

    fn read_references(&mut self, mut list: Fields<'a>) -> Option<()> {
        let width = width(version(&mut list)?.0 > 0);
        for (kind, mut reference) in list.boxes() {
            let item = self.items.entry(reference.number(width)?).or_default();
            for _ in 0..reference.number(2)? {
                item.references.push((kind, reference.number(width)?));
            }
        }
        Some(())
    }
}
