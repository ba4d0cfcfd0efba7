//! Finite numbers of any precision: each operation is done exactly on integers, then rounded half to even.

use std::cmp::Ordering;

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{Number, NumberError};

/// Numbers are printed with every digit, so their binary exponent is bounded.
pub(super) const MAX_MAGNITUDE: i64 = 1 << 16;

/// `mantissa * 2^exponent`, where the mantissa is odd, or it and the exponent are both zero.
#[derive(Clone, Debug)]
pub(super) struct Float {
    pub(super) negative: bool,
    pub(super) mantissa: UBig,
    pub(super) exponent: i64,
    pub(super) precision: u32,
}

impl Float {
    pub(super) fn rounded(negative: bool, mut mantissa: UBig, mut exponent: i64, precision: u32) -> Self {
        let excess = mantissa.bit_len().saturating_sub(precision as usize);
        if excess > 0 {
            let exactly_half = mantissa.trailing_zeros() == Some(excess - 1);
            let up = mantissa.bit(excess - 1) && (!exactly_half || mantissa.bit(excess));
            mantissa = (mantissa >> excess) + u8::from(up);
            exponent += excess as i64;
        }
        match mantissa.trailing_zeros() {
            Some(zeros) => Self { negative, mantissa: mantissa >> zeros, exponent: exponent + zeros as i64, precision },
            None => Self { negative, mantissa, exponent: 0, precision },
        }
    }

    /// `whole` with all its bits, and at least `precision`.
    pub(super) fn exact(negative: bool, whole: UBig, precision: u32) -> Self {
        let precision = precision.max(whole.bit_len() as u32);
        Self::rounded(negative && !whole.is_zero(), whole, 0, precision)
    }

    pub(super) fn from_f64(value: f64) -> Self {
        let (biased, fraction) = ((value.to_bits() >> 52) & 0x7ff, value.to_bits() & ((1 << 52) - 1));
        let mantissa = if biased == 0 { fraction } else { fraction | 1 << 52 };
        Self::rounded(value.is_sign_negative(), mantissa.into(), biased.max(1) as i64 - 1075, f64::MANTISSA_DIGITS)
    }

    pub(super) fn checked(self) -> Result<Number, NumberError> {
        if self.magnitude().abs() > MAX_MAGNITUDE { Err(NumberError::OutOfRange) } else { Ok(self.into()) }
    }

    /// `None` for `-0` too.
    pub(super) fn to_i64(&self) -> Option<i64> {
        if self.exponent < 0 || self.magnitude() > 64 || (self.negative && self.mantissa.is_zero()) {
            return None;
        }
        i64::try_from(self.scaled_to(0)).ok()
    }

    /// The absolute value without its fraction.
    pub(super) fn whole_part(&self) -> UBig {
        let shift = self.exponent.unsigned_abs() as usize;
        if self.exponent < 0 { &self.mantissa >> shift } else { &self.mantissa << shift }
    }

    /// The precision that is in use.
    pub(super) fn bits(&self) -> u32 {
        self.mantissa.bit_len() as u32
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        self.scaled_to(exponent).cmp(&other.scaled_to(exponent))
    }

    pub(super) fn plus(&self, other: &Self, precision: u32) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let sum = self.scaled_to(exponent) + other.scaled_to(exponent);
        let negative = sum < IBig::ZERO || (self.negative && other.negative);
        Self::rounded(negative, sum.unsigned_abs(), exponent, precision)
    }

    pub(super) fn times(&self, other: &Self, precision: u32) -> Self {
        let mantissa = &self.mantissa * &other.mantissa;
        Self::rounded(self.negative != other.negative, mantissa, self.exponent + other.exponent, precision)
    }

    /// `other` must not be zero.
    pub(super) fn divided_by(&self, other: &Self, precision: u32) -> Self {
        // Two bits beyond the precision, and a last one that tells whether anything was left over, decide the rounding.
        let shift = (precision + 2 + other.bits()).saturating_sub(self.bits()) as usize;
        let (quotient, remainder) = (&self.mantissa << shift).div_rem(&other.mantissa);
        let mantissa = (quotient << 1) + u8::from(!remainder.is_zero());
        let exponent = self.exponent - other.exponent - shift as i64 - 1;
        Self::rounded(self.negative != other.negative, mantissa, exponent, precision)
    }

    /// The number is below two to this power.
    pub(super) fn magnitude(&self) -> i64 {
        self.exponent + i64::from(self.bits())
    }

    /// The signed mantissa that goes with `exponent`, which must not exceed this number's own.
    fn scaled_to(&self, exponent: i64) -> IBig {
        let scaled = IBig::from(&self.mantissa << (self.exponent - exponent) as usize);
        if self.negative { -scaled } else { scaled }
    }
}
