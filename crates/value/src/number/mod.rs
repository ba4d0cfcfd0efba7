//! Numbers are binary floats that each have their own precision, as Go's `big.Float`.

mod decimal;
mod float;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use dashu_int::UBig;

pub use decimal::Notation;
use float::Float;

/// The bits of a number that was read from text.
const TEXT_PRECISION: u32 = 512;
/// The bits of a count, such as a length.
const COUNT_PRECISION: u32 = 64;

/// A number, `-0` or an infinity; never NaN. `==` and the order are exact; the language's `==` is [`Number::equals`].
#[derive(Clone, Debug)]
pub struct Number(Repr);

#[derive(Clone, Debug)]
enum Repr {
    /// Every whole number that fits, but `-0`.
    Small {
        value: i64,
        precision: u32,
    },
    Big(Arc<Float>),
    Infinite {
        negative: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("expected a number, found a string that does not hold one")]
    Malformed,
    #[error("the result is not a number")]
    Undefined,
    #[error("the number is outside the supported range, which is about 1e-19000 to 1e19000")]
    OutOfRange,
}

type Result<T = Number> = std::result::Result<T, NumberError>;

impl Number {
    pub const INFINITY: Self = Self(Repr::Infinite { negative: false });
    pub const NEGATIVE_INFINITY: Self = Self(Repr::Infinite { negative: true });

    /// About how many digits its exponent stands for, since a number is printed without one.
    pub(crate) fn zeros(&self) -> usize {
        match &self.0 {
            Repr::Big(float) => float.magnitude().unsigned_abs() as usize * 3 / 10,
            _ => 0,
        }
    }

    /// With a double's 53 bits. NaN is an error.
    pub fn from_f64(value: f64) -> Result {
        match value {
            _ if value.is_nan() => Err(NumberError::Undefined),
            _ if value.is_infinite() => Ok(Self(Repr::Infinite { negative: value < 0.0 })),
            _ => Ok(Float::from_f64(value).into()),
        }
    }

    /// Exactly the whole number with these digits, the most significant first. Each must be below `base`.
    pub fn from_digits(negative: bool, digits: &[u8], base: u8) -> Result {
        let digits = &digits[digits.iter().take_while(|&&digit| digit == 0).count()..];
        if digits.len() > float::MAX_MAGNITUDE as usize {
            return Err(NumberError::OutOfRange);
        }
        let whole = digits.iter().fold(UBig::ZERO, |whole, &digit| whole * base + digit);
        Float::exact(negative, whole, COUNT_PRECISION).checked()
    }

    /// A whole number that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Small { value, .. } => Some(*value),
            _ => self.is_zero().then_some(0),
        }
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small { value, .. } => *value as f64,
            Repr::Big(float) => float.to_f64(),
            Repr::Infinite { negative: true } => f64::NEG_INFINITY,
            Repr::Infinite { negative: false } => f64::INFINITY,
        }
    }

    /// The digits of a whole number's absolute value, in lower case. `radix` is from 2 to 36.
    pub fn digits_in_radix(&self, radix: u8) -> Option<String> {
        let float = self.finite().filter(|_| self.is_integer())?;
        Some(float.whole_part().in_radix(radix).to_string())
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small { .. } => true,
            Repr::Big(float) => float.exponent >= 0,
            Repr::Infinite { .. } => false,
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Repr::Infinite { .. })
    }

    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Repr::Small { value, .. } => *value == 0,
            Repr::Big(float) => float.mantissa.is_zero(),
            Repr::Infinite { .. } => false,
        }
    }

    /// True for `-0` too.
    pub fn is_sign_negative(&self) -> bool {
        match &self.0 {
            Repr::Small { value, .. } => *value < 0,
            Repr::Big(float) => float.negative,
            Repr::Infinite { negative } => *negative,
        }
    }

    /// The language's `==`: fractions are equal when they print alike, whatever their precisions.
    pub fn equals(&self, other: &Self) -> bool {
        if self.is_integer() || other.is_integer() || self.precision() == other.precision() {
            return self == other;
        }
        self.to_string() == other.to_string()
    }

    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        self == other && self.precision() == other.precision() && self.is_sign_negative() == other.is_sign_negative()
    }

    pub fn negated(&self) -> Self {
        if let Repr::Small { value, precision } = self.0
            && value > 0
        {
            return Self(Repr::Small { value: -value, precision });
        }
        match self.finite() {
            Some(float) => Float { negative: !float.negative, ..float.into_owned() }.into(),
            None => Self(Repr::Infinite { negative: !self.is_sign_negative() }),
        }
    }

    pub fn abs(&self) -> Self {
        if self.is_sign_negative() { self.negated() } else { self.clone() }
    }

    pub fn floor(&self) -> Self {
        self.to_whole(self.is_sign_negative())
    }

    pub fn ceil(&self) -> Self {
        self.to_whole(!self.is_sign_negative())
    }

    pub fn plus(&self, other: &Self) -> Result {
        if let Some(sum) = self.small_operation(other, i64::checked_add) {
            return Ok(sum);
        }
        match (self.finite(), other.finite()) {
            (Some(a), Some(b)) => a.plus(&b, a.precision.max(b.precision)).checked(),
            (None, None) if self != other => Err(NumberError::Undefined),
            (None, _) => Ok(self.clone()),
            (_, None) => Ok(other.clone()),
        }
    }

    pub fn minus(&self, other: &Self) -> Result {
        self.small_operation(other, i64::checked_sub).map_or_else(|| self.plus(&other.negated()), Ok)
    }

    /// The product gets as many bits as it needs, up to those of a number from text.
    pub fn times(&self, other: &Self) -> Result {
        // A product of zero has a sign to work out.
        if let Some(product) = self.small_operation(other, |a, b| a.checked_mul(b).filter(|&product| product != 0)) {
            return Ok(product);
        }
        match (self.finite(), other.finite()) {
            (Some(a), Some(b)) => {
                let product = a.times(&b, TEXT_PRECISION);
                Float { precision: product.bits().max(a.precision).max(b.precision), ..product }.checked()
            }
            _ if self.is_zero() || other.is_zero() => Err(NumberError::Undefined),
            _ => Ok(Self(Repr::Infinite { negative: self.is_sign_negative() != other.is_sign_negative() })),
        }
    }

    pub fn divided_by(&self, other: &Self) -> Result {
        let evenly = |a: i64, b: i64| (a != 0 && a.checked_rem(b)? == 0).then(|| a / b);
        if let Some(quotient) = self.small_operation(other, evenly) {
            return Ok(quotient);
        }
        let negative = self.is_sign_negative() != other.is_sign_negative();
        match (self.finite(), other.finite()) {
            (None, None) => Err(NumberError::Undefined),
            _ if self.is_zero() && other.is_zero() => Err(NumberError::Undefined),
            (Some(a), None) => Ok(Float::rounded(negative, UBig::ZERO, 0, a.precision).into()),
            (Some(a), Some(b)) if !other.is_zero() => a.divided_by(&b, a.precision.max(b.precision)).checked(),
            _ => Ok(Self(Repr::Infinite { negative })),
        }
    }

    /// The remainder has the sign and the precision of `self`. By zero, it is `self`.
    pub fn modulo(&self, other: &Self) -> Result {
        if other.is_zero() {
            return Ok(self.clone());
        }
        if let (&Repr::Small { value, precision: precision @ COUNT_PRECISION.. }, Some(divisor)) =
            (&self.0, other.to_i64())
        {
            return Ok(Self(Repr::Small { value: value.wrapping_rem(divisor), precision }));
        }
        let (Some(a), Some(b)) = (self.finite(), other.finite()) else { return Err(NumberError::Undefined) };
        let quotient = a.divided_by(&b, a.precision.max(b.precision));
        let whole = quotient.whole_part();
        let multiple =
            b.times(&Float::rounded(quotient.negative && !whole.is_zero(), whole, 0, a.precision), a.precision);
        a.plus(&Float { negative: !multiple.negative, ..multiple }, a.precision).checked()
    }

    /// `operation` on two small numbers, when its result needs no rounding.
    fn small_operation(&self, other: &Self, operation: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let (&Repr::Small { value: a, precision }, &Repr::Small { value: b, precision: wider }) = (&self.0, &other.0)
        else {
            return None;
        };
        let precision = precision.max(wider);
        let value = operation(a, b).filter(|&value| fits(value, precision))?;
        Some(Self(Repr::Small { value, precision }))
    }

    fn to_whole(&self, away_from_zero: bool) -> Self {
        match &self.0 {
            Repr::Big(float) => {
                let whole = float.whole_part() + u8::from(away_from_zero && !self.is_integer());
                Float::rounded(float.negative && !whole.is_zero(), whole, 0, float.precision).into()
            }
            _ => self.clone(),
        }
    }

    fn precision(&self) -> u32 {
        match &self.0 {
            Repr::Small { precision, .. } => *precision,
            Repr::Big(float) => float.precision,
            Repr::Infinite { .. } => 0,
        }
    }

    fn finite(&self) -> Option<Cow<'_, Float>> {
        match &self.0 {
            &Repr::Small { value, precision } => {
                Some(Cow::Owned(Float::rounded(value < 0, value.unsigned_abs().into(), 0, precision)))
            }
            Repr::Big(float) => Some(Cow::Borrowed(float)),
            Repr::Infinite { .. } => None,
        }
    }
}

/// Whether `precision` bits tell `value` from the whole numbers next to it.
fn fits(value: i64, precision: u32) -> bool {
    u64::BITS - value.unsigned_abs().leading_zeros() <= precision
}

impl From<Float> for Number {
    fn from(float: Float) -> Self {
        match float.to_i64() {
            Some(value) => Self(Repr::Small { value, precision: float.precision }),
            None => Self(Repr::Big(Arc::new(float))),
        }
    }
}

/// With the 64 bits of a count. A number that the user wrote is parsed instead, and so gets 512.
impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(Repr::Small { value, precision: COUNT_PRECISION })
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        i64::try_from(count).map_or_else(|_| Float::exact(false, count.into(), COUNT_PRECISION).into(), Self::from)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Repr::Small { value: a, .. }, Repr::Small { value: b, .. }) = (&self.0, &other.0) {
            return a.cmp(b);
        }
        let side = |number: &Self| i8::from(number.is_infinite()) * if number.is_sign_negative() { -1 } else { 1 };
        match (self.finite(), other.finite()) {
            (Some(a), Some(b)) => a.compare(&b),
            _ => side(self).cmp(&side(other)),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
