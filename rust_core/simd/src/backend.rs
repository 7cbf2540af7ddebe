//! What an instruction set must provide.

/// The number of agents that are processed at once.
pub const LANES: usize = 8;

/// A number for each lane, in memory.
pub type Row = [f32; LANES];

/// Operations on some number of lanes. A value of the type proves that the CPU has the instructions.
///
/// A mask has every bit of a lane set or clear. `min` and `max` give their second operand on a tie or a NaN.
/// A NaN that arithmetic makes compares alike everywhere, but its sign differs between CPUs: never read its bits.
#[allow(missing_docs, reason = "each operation is the instruction of that name, applied to every lane")]
pub trait Arithmetic: Copy {
    /// Lanes of 32 bits.
    type Raw: Copy;

    fn splat(self, bits: u32) -> Self::Raw;
    fn sqrt(self, a: Self::Raw) -> Self::Raw;
    fn select(self, mask: Self::Raw, yes: Self::Raw, no: Self::Raw) -> Self::Raw;
    fn add(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn sub(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn mul(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn div(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn less(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn less_or_equal(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn and(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn or(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn xor(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn int_min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn int_max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn int_greater(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    fn int_equal(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
}

/// An instruction set: eight lanes, and the ways between them and memory.
#[allow(missing_docs, reason = "each operation is the instruction of that name")]
pub trait Simd: Arithmetic {
    fn load(self, bits: [u32; LANES]) -> Self::Raw;
    fn store(self, a: Self::Raw) -> [u32; LANES];
    fn load_row(self, row: &Row) -> Self::Raw;
    fn store_row(self, a: Self::Raw) -> Row;
    fn transpose(self, records: [&[f32; 4]; LANES]) -> [Self::Raw; 4];
    /// A bit for each lane of a mask, the first lowest.
    fn lanes(self, mask: Self::Raw) -> u8;

    /// Changes nothing, but makes the compiler work out both before it goes on with either.
    #[inline(always)]
    fn abreast(self, both: [Self::Raw; 2]) -> [Self::Raw; 2] {
        both
    }
}
