//! The instruction sets that there is a code generator for.

use std::fmt;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    /// AVX-512 with its F, BW, DQ and VL parts: 16 lanes.
    Avx512,
    /// AVX2 with FMA: 8 lanes.
    Avx2,
    /// AArch64's Advanced SIMD: 4 lanes.
    Neon,
}

impl Isa {
    /// Every instruction set, the fastest first.
    pub const ALL: [Self; 3] = [Self::Avx512, Self::Avx2, Self::Neon];

    /// Whether this CPU and system can run it.
    pub fn is_available(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            let has_avx2 = has!("avx2") && has!("fma");
            match self {
                Self::Avx512 => has_avx2 && has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl"),
                Self::Avx2 => has_avx2,
                Self::Neon => false,
            }
        }
        // Windows does not let a program flush the instruction cache as `pages` does.
        #[cfg(not(target_arch = "x86_64"))]
        {
            self == Self::Neon && cfg!(all(target_arch = "aarch64", target_endian = "little", unix))
        }
    }

    /// The 32-bit lanes in a register.
    pub fn lanes(self) -> usize {
        match self {
            Self::Avx512 => 16,
            Self::Avx2 => 8,
            Self::Neon => 4,
        }
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Avx512 => "AVX-512",
            Self::Avx2 => "AVX2 with FMA",
            Self::Neon => "NEON",
        })
    }
}
