//! The font that is always there.

/// The name of the family in [`bundled_fonts`]. Its licence is in `LICENSE-DejaVu`.
pub const BUNDLED_FAMILY: &str = "DejaVu Sans";

/// The TrueType files of its regular, bold, oblique and bold oblique faces.
pub fn bundled_fonts() -> [&'static [u8]; 4] {
    [dejavu::sans::regular(), dejavu::sans::bold(), dejavu::sans::oblique(), dejavu::sans::bold_oblique()]
}
