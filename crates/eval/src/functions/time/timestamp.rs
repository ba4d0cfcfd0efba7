//! Timestamps in the form of RFC 3339, read and written as Go does.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::DateTime;

/// The calendar repeats after this many years.
const CYCLE_YEARS: i32 = 400;
const CYCLE_DAYS: i64 = 146_097;

/// Which forms beyond RFC 3339 are taken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    Strict,
    /// An hour of one digit, a decimal comma, and an offset of up to `24:60`.
    Lenient,
    /// Those, any field of one digit, a lower-case `t`, a date alone, and a time with no offset after a space.
    Yaml,
}

pub(crate) struct Timestamp {
    /// The local time, moved into the first cycle, since a sum may pass the years that `jiff` holds.
    pub(super) local: DateTime,
    cycles: i32,
    pub(super) offset_minutes: i32,
}

impl Timestamp {
    pub(crate) fn parse(text: &str, strictness: Strictness) -> Result<Self, String> {
        Reader { rest: text, strictness }.timestamp().map_err(|expected| {
            format!("this is not an RFC 3339 timestamp such as \"2024-01-31T18:00:00Z\": {expected} was expected")
        })
    }

    pub(super) fn year(&self) -> i32 {
        i32::from(self.local.year()) + self.cycles * CYCLE_YEARS
    }

    pub(super) fn plus(self, nanoseconds: i64) -> Self {
        Self { local: self.local.saturating_add(SignedDuration::from_nanos(nanoseconds)), ..self }
    }

    /// The time since a fixed moment, for comparing.
    pub(super) fn instant(&self) -> SignedDuration {
        let minutes = i64::from(self.cycles) * CYCLE_DAYS * 24 * 60 - i64::from(self.offset_minutes);
        self.local.duration_since(DateTime::ZERO) + SignedDuration::from_mins(minutes)
    }

    /// The offset with its sign, and `separator` between hours and minutes.
    pub(super) fn offset(&self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset_minutes < 0 { '-' } else { '+' }, self.offset_minutes.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

/// Whole seconds, at the offset that the timestamp was written with.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.year() < 0 { "-" } else { "" };
        write!(f, "{sign}{:04}{}", self.year().abs(), self.local.strftime("-%m-%dT%H:%M:%S"))?;
        if self.offset_minutes == 0 { f.write_str("Z") } else { f.write_str(&self.offset(":")) }
    }
}

/// Its errors say what was expected.
struct Reader<'a> {
    rest: &'a str,
    strictness: Strictness,
}

impl<'a> Reader<'a> {
    fn timestamp(mut self) -> Result<Timestamp, &'static str> {
        let is_yaml = self.strictness == Strictness::Yaml;
        let least = if is_yaml { 1 } else { 2 };
        let year = self.field("", 4, 4, 9999).ok_or("a year of four digits")?;
        let month = self.field("-", least, 2, 12).ok_or("a month")?;
        let day = self.field("-", least, 2, 31).ok_or("a day")?;
        let date = jiff::civil::Date::new((year % CYCLE_YEARS) as i16, month as i8, day as i8);
        let date = date.or(Err("a date that exists"))?;

        let (mut local, mut offset_minutes) = (date.at(0, 0, 0, 0), 0);
        if !(is_yaml && self.rest.is_empty()) {
            let has_offset = !(is_yaml && self.rest.starts_with(' '));
            if !has_offset {
                self.rest = self.rest.trim_start_matches(' ');
            } else if !(self.eat("T") || is_yaml && self.eat("t")) {
                return Err("a `T` and a time");
            }
            let hour = self.field("", if self.strictness == Strictness::Strict { 2 } else { 1 }, 2, 23);
            let hour = hour.ok_or("an hour")?;
            let minute = self.field(":", least, 2, 59).ok_or("a minute")?;
            let second = self.field(":", least, 2, 59).ok_or("a second")?;
            local = date.at(hour as i8, minute as i8, second as i8, self.nanoseconds().ok_or("a fraction")?);
            if has_offset {
                offset_minutes = self.offset().ok_or("`Z` or an offset such as `+01:00`")?;
            }
        }
        if self.rest.is_empty() {
            Ok(Timestamp { local, cycles: year / CYCLE_YEARS, offset_minutes })
        } else {
            Err("the end")
        }
    }

    fn nanoseconds(&mut self) -> Option<i32> {
        if !(self.eat(".") || self.strictness != Strictness::Strict && self.eat(",")) {
            return Some(0);
        }
        let digits = Some(self.digits(usize::MAX)).filter(|digits| !digits.is_empty())?;
        format!("{digits:0<9.9}").parse().ok()
    }

    fn offset(&mut self) -> Option<i32> {
        if self.eat("Z") {
            return Some(0);
        }
        let slack = i32::from(self.strictness != Strictness::Strict);
        let (sign, factor) = if self.rest.starts_with('-') { ("-", -1) } else { ("+", 1) };
        Some(factor * (self.field(sign, 2, 2, 23 + slack)? * 60 + self.field(":", 2, 2, 59 + slack)?))
    }

    fn field(&mut self, before: &str, min_digits: usize, max_digits: usize, max: i32) -> Option<i32> {
        let digits = self.eat(before).then(|| self.digits(max_digits))?;
        digits.parse().ok().filter(|&value| digits.len() >= min_digits && value <= max)
    }

    fn digits(&mut self, max: usize) -> &'a str {
        let (digits, rest) = self.rest.split_at(self.rest.bytes().take(max).take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        digits
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}
