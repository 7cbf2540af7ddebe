//! Choosing an instruction set at run time.

#[cfg(target_arch = "x86_64")]
use crate::avx::AvxLevel;
#[cfg(target_arch = "aarch64")]
use crate::neon::Neon;

/// An instruction set chosen at run time.
#[derive(Clone, Copy)]
pub enum Level {
    /// Plain arrays, for any CPU.
    Scalar,
    /// AVX2, with the extra registers of AVX-512 where the CPU has them.
    #[cfg(target_arch = "x86_64")]
    Avx(AvxLevel),
    /// NEON, which every 64-bit Arm CPU has.
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl Level {
    /// Every instruction set that this CPU has, the best last.
    pub fn available() -> Vec<Level> {
        let levels = std::iter::once(Level::Scalar);
        #[cfg(target_arch = "x86_64")]
        let levels = levels.chain(AvxLevel::available().map(Level::Avx));
        #[cfg(target_arch = "aarch64")]
        let levels = levels.chain([Level::Neon(Neon)]);
        levels.collect()
    }

    /// `scalar`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self {
            Level::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Level::Avx(avx) => avx.name(),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
        }
    }
}

/// Runs `$work` compiled for `$level`, with `$simd` naming the instruction set.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            $crate::Level::Scalar => {
                let $simd = $crate::Scalar;
                $work
            }
            #[cfg(target_arch = "x86_64")]
            $crate::Level::Avx(level) => level.run(
                #[inline(always)]
                |$simd| $work,
            ),
            #[cfg(target_arch = "aarch64")]
            $crate::Level::Neon($simd) => $work,
        }
    };
}
