//! Numbers to and from decimal text.

use std::fmt;
use std::str::FromStr;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::float::{Float, MAX_MAGNITUDE};
use super::{Number, NumberError, Repr, TEXT_PRECISION, fits};

/// The `f`, `e` and `g` of Go's `printf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Fixed,
    Exponent,
    General,
}

/// Reads a sign, digits with an optional point, and a power of ten (`e`) or of two (`p`); or `Inf`.
impl FromStr for Number {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let negative = text.starts_with('-');
        if let Ok(value) = text.parse::<i64>()
            && (value != 0 || !negative)
        {
            return Ok(Self(Repr::Small { value, precision: TEXT_PRECISION }));
        }
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        if matches!(text, "Inf" | "inf") {
            return Ok(Self(Repr::Infinite { negative }));
        }
        let (mantissa, power) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let power = i64::from(power.parse::<i32>().map_err(|_| NumberError::Malformed)?);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(NumberError::Malformed);
        }
        let twos = power - fraction.len() as i64;
        let fives = if text.contains(['p', 'P']) { twos - power } else { twos };
        if twos.abs().max(digits.len() as i64) > MAX_MAGNITUDE {
            return Err(NumberError::OutOfRange);
        }
        let digits = digits.parse::<UBig>().map_err(|_| NumberError::Malformed)?;
        let written = Float::rounded(negative, digits, twos, u32::MAX);
        let scale = Float::exact(false, UBig::from(5u8).pow(fives.unsigned_abs() as usize), 0);
        if fives < 0 { written.divided_by(&scale, TEXT_PRECISION) } else { written.times(&scale, TEXT_PRECISION) }
            .checked()
    }
}

/// The shortest decimal that reads back as this number at its precision, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Small { value, precision } if fits(value, precision) => value.fmt(f),
            _ => f.write_str(&self.format(Notation::Fixed, None)),
        }
    }
}

impl Number {
    /// As Go's `big.Float.Text`. `digits` counts those after the point, or for `General` the significant ones;
    /// `None` asks for the fewest that identify the number.
    pub fn format(&self, notation: Notation, digits: Option<usize>) -> String {
        let sign = if self.is_sign_negative() { "-" } else { "" };
        let Some(float) = self.finite() else { return if sign.is_empty() { "+Inf" } else { "-Inf" }.to_owned() };
        let decimal = match digits {
            None => Decimal::shortest(&float),
            Some(digits) => {
                let exact = Decimal::exact(&float.mantissa, float.exponent);
                let significant = match notation {
                    Notation::Fixed => exact.point + digits as i64,
                    Notation::Exponent => digits as i64 + 1,
                    Notation::General => digits.max(1) as i64,
                };
                exact.rounded(significant)
            }
        };
        let plain_below = digits.map_or(6, |digits| digits.max(1) as i64);
        let text = match notation {
            Notation::Fixed => decimal.fixed(digits),
            Notation::Exponent => decimal.with_exponent(digits),
            Notation::General if (-4..plain_below).contains(&(decimal.point - 1)) => decimal.fixed(None),
            Notation::General => decimal.with_exponent(None),
        };
        [sign, &text].concat()
    }
}

impl Float {
    pub(super) fn to_f64(&self) -> f64 {
        let magnitude: f64 =
            Decimal::exact(&self.mantissa, self.exponent).with_exponent(None).parse().unwrap_or_default();
        if self.negative { -magnitude } else { magnitude }
    }
}

/// `0.digits * 10^point`, in ASCII, with no zero at either end.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    fn exact(mantissa: &UBig, exponent: i64) -> Self {
        let shift = exponent.unsigned_abs() as usize;
        let whole = if exponent < 0 { mantissa * UBig::from(5u8).pow(shift) } else { mantissa << shift };
        let digits = whole.to_string().into_bytes();
        Self { point: digits.len() as i64 + exponent.min(0), digits }.trimmed()
    }

    /// Stops at the first digit that sets the number apart from the points half-way to its neighbours.
    fn shortest(float: &Float) -> Self {
        let exact = Self::exact(&float.mantissa, float.exponent);
        if float.mantissa.is_zero() {
            return exact;
        }
        let shift = float.precision + 1 - float.bits();
        let (halves, exponent) = (&float.mantissa << shift as usize, float.exponent - i64::from(shift));
        let (below, above) = (Self::exact(&(&halves - 1u8), exponent), Self::exact(&(&halves + 1u8), exponent));
        // A half-way point itself reads back as this number only when the mantissa is even.
        let even = !halves.bit(1);
        for (index, &digit) in exact.digits.iter().enumerate() {
            let (length, low, high) = (index + 1, below.digit(index as i64), above.digit(index as i64));
            let may_cut = digit != low || (even && length == below.digits.len());
            let may_raise = digit != high && (even || digit + 1 < high || length < above.digits.len());
            match (may_cut, may_raise) {
                (true, true) => return exact.rounded(length as i64),
                (false, false) => {}
                _ => return exact.cut(length, may_raise),
            }
        }
        exact
    }

    /// To `length` significant digits, half to even.
    fn rounded(self, length: i64) -> Self {
        let Some(kept) = usize::try_from(length).ok().filter(|&kept| kept < self.digits.len()) else { return self };
        let up = match &self.digits[kept..] {
            b"5" => self.digit(length - 1) % 2 == 1,
            dropped => dropped[0] >= b'5',
        };
        self.cut(kept, up)
    }

    fn cut(mut self, length: usize, raise: bool) -> Self {
        self.digits.truncate(length);
        if raise {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => self = Self { digits: vec![b'1'], point: self.point + 1 },
            }
        }
        self.trimmed()
    }

    fn trimmed(mut self) -> Self {
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
        if self.digits.is_empty() {
            self.point = 1;
        }
        self
    }

    fn digit(&self, index: i64) -> u8 {
        usize::try_from(index).ok().and_then(|index| self.digits.get(index)).copied().unwrap_or(b'0')
    }

    /// The digits with a point after the first `whole`, and `places` after it, or else all that there are.
    fn pointed(&self, whole: i64, places: Option<usize>) -> String {
        let end = places.map_or(self.digits.len() as i64, |places| whole + places as i64);
        let digit = |index| char::from(self.digit(index));
        let mut text: String = (0.min(whole - 1)..whole).map(digit).collect();
        if end > whole {
            text.push('.');
            text.extend((whole..end).map(digit));
        }
        text
    }

    fn fixed(&self, places: Option<usize>) -> String {
        self.pointed(self.point, places)
    }

    fn with_exponent(&self, places: Option<usize>) -> String {
        format!("{}e{:+03}", self.pointed(1, places), self.point - 1)
    }
}
