use std::cmp::Ordering;

use value::{Number, Type, Value};

use super::Context;
use super::support::{expect, expect_sequence};
use crate::function::{Error, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// `number` without its sign.
    fn abs(number: &Number) -> Number {
        number.abs()
    }

    /// The least whole number that is not below `number`.
    fn ceil(number: &Number) -> Number {
        number.ceil()
    }

    /// The greatest whole number that is not above `number`.
    fn floor(number: &Number) -> Number {
        number.floor()
    }

    /// The logarithm of `number` to `base`, in double precision.
    fn log(number: &Number, base: &Number) -> Result<Number> {
        Ok(Number::from_f64(libm::log(double(0, number)?) / libm::log(double(1, base)?))?)
    }

    /// The greatest of the numbers. For a list, write `max(list...)`.
    fn max(first: &Number, others: Rest<&Number>) -> Number {
        extreme(first, &others, Ordering::Greater)
    }

    /// The least of the numbers. For a list, write `min(list...)`.
    fn min(first: &Number, others: Rest<&Number>) -> Number {
        extreme(first, &others, Ordering::Less)
    }

    /// Reads a string as a whole number in a `base` from 2 to 62. Above 36, capitals follow the small letters.
    fn parseint(text: &Value, base: i64) -> Result<Number> {
        expect(0, text, "a string", |ty| *ty == Type::String)?;
        let base = u8::try_from(base).ok().filter(|base| (2..=62).contains(base));
        let base = base.ok_or(Error::argument(1, "it must be from 2 to 62"))?;
        let text = text.as_str().unwrap_or_default();
        let digit = |byte: u8| match byte {
            b'0'..=b'9' => Some(byte - b'0'),
            b'a'..=b'z' => Some(byte - b'a' + 10),
            b'A'..=b'Z' => Some(byte - b'A' + if base > 36 { 36 } else { 10 }),
            _ => None,
        };
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text).bytes().map(digit);
        match digits.map(|digit| digit.filter(|&digit| digit < base)).collect::<Option<Vec<u8>>>() {
            Some(digits) if !digits.is_empty() => Ok(Number::from_digits(text.starts_with('-'), &digits, base)?),
            _ => Err(Error::argument(0, format!("{text:?} is not a whole number in base {base}"))),
        }
    }

    /// `number` raised to `power`, in double precision.
    fn pow(number: &Number, power: &Number) -> Result<Number> {
        Ok(Number::from_f64(raise(double(0, number)?, double(1, power)?))?)
    }

    /// -1, 0 or 1, as the whole `number` is negative, zero or positive.
    fn signum(number: i64) -> i64 {
        number.signum()
    }

    /// The sum of one or more numbers.
    fn sum(list: &Value) -> Result<Number> {
        expect_sequence(0, list)?;
        let mut total: Option<Number> = None;
        for element in list.members() {
            let element = element.convert(&Type::Number).map_err(|error| Error::argument(0, error))?;
            let number = element.as_number().ok_or(Error::argument(0, "no element may be null"))?;
            total = Some(total.map_or(Ok(number.clone()), |total| total.plus(number))?);
        }
        total.ok_or(Error::argument(0, "it must not be empty"))
    }
}

/// Of equal numbers the first wins, which matters for its precision.
fn extreme(first: &Number, others: &[&Number], direction: Ordering) -> Number {
    others.iter().fold(first, |best, &number| if number.cmp(best) == direction { number } else { best }).clone()
}

fn double(index: usize, number: &Number) -> Result<f64> {
    let double = number.to_f64();
    if double.is_infinite() && !number.is_infinite() {
        return Err(Error::argument(index, "it is too large for double precision"));
    }
    Ok(double)
}

/// Go multiplies by repeated squaring, so its last digits are not those of a correctly rounded power.
fn raise(base: f64, power: f64) -> f64 {
    if !base.is_finite() || base == 0.0 || base.abs() == 1.0 || power.abs() >= 2f64.powi(63) {
        return base.powf(power);
    }
    if power.abs() == 0.5 {
        return if power < 0.0 { base.sqrt().recip() } else { base.sqrt() };
    }
    let (mut whole, mut fraction) = (power.abs() as u64, power.abs().fract());
    if fraction > 0.5 {
        (whole, fraction) = (whole + 1, fraction - 1.0);
    }
    // Powers of two are counted apart, so that nothing overflows on the way.
    let (mut product, mut twos) = (if fraction == 0.0 { 1.0 } else { exponential(fraction * libm::log(base)) }, 0);
    let (mut square, mut square_twos) = libm::frexp(base);
    while whole > 0 {
        if whole % 2 == 1 {
            (product, twos) = (product * square, twos + square_twos);
        }
        let (mantissa, carried) = libm::frexp(square * square);
        (square, square_twos) = (mantissa, (square_twos * 2 + carried).clamp(-1 << 16, 1 << 16));
        whole /= 2;
    }
    if power < 0.0 { libm::ldexp(product.recip(), -twos) } else { libm::ldexp(product, twos) }
}

/// `e^x` to the last bit that Go gives on x86-64: a Taylor series for a sixteenth of the remainder, squared four times.
fn exponential(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_559_663;
    const LN_2_LOW: f64 = 2.823_529_056_303_157_7e-13;
    let twos = (x * std::f64::consts::LOG2_E).round_ties_even();
    let small = twos.mul_add(-LN_2_LOW, twos.mul_add(-LN_2_HIGH, x)) / 16.0;
    let factorials = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let series = factorials.iter().fold(0.0, |sum: f64, factorial| sum.mul_add(small, 1.0 / factorial));
    let less_one = (0..3).fold(small * series, |less_one, _| less_one * (less_one + 2.0));
    libm::ldexp(less_one.mul_add(less_one + 2.0, 1.0), twos as i32)
}
