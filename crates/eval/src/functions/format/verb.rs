//! One `%` of a `format` template.

use std::iter::repeat_n;

use unicode_segmentation::UnicodeSegmentation;
use value::{Kind, Notation, Number, Type, Value, json};

use crate::functions::strings::first_characters;

pub(super) struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Counts from zero.
    pub index: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    /// Takes what follows a `%` from the front of `rest`.
    pub(super) fn parse(rest: &mut &'a str) -> Option<Self> {
        let flags = take(rest, "0#-+ ");
        let width = take_count(rest);
        let precision = eat(rest, '.').then(|| take_count(rest));
        let mut index = None;
        if eat(rest, '[') {
            let is_plain = !rest.starts_with('0');
            index = Some(take_count(rest).checked_sub(1).filter(|_| is_plain && eat(rest, ']'))?);
        }
        let letter = "vtbdoxXeEfgGsq".chars().find(|&letter| eat(rest, letter))?;
        Some(Self { flags, width, precision, index, letter })
    }

    /// How many bytes the width and the precision alone can ask for.
    pub(super) fn least_size(&self) -> usize {
        self.width.max(self.precision.filter(|_| !"vtsq".contains(self.letter)).unwrap_or(0))
    }

    pub(super) fn write(&self, value: &Value, out: &mut String) -> Result<(), String> {
        let ty = match self.letter {
            'v' => Type::Dynamic,
            _ if value.is_null() => return Err("it must not be null".into()),
            't' => Type::Bool,
            's' | 'q' => Type::String,
            _ => Type::Number,
        };
        let value = value.convert(&ty).map_err(|error| error.to_string())?;
        let as_json = |value: &Value| json::to_string(value).map_err(|error| error.to_string());
        match (self.letter, value.kind()) {
            ('t', Kind::Bool(value)) => out.push_str(&value.to_string()),
            ('v', Kind::String(text)) if !self.has('#') => self.pad_text(text, out),
            ('v', Kind::Number(number)) if !self.has('#') => {
                self.pad_text(&number.format(Notation::General, None), out)
            }
            ('s', Kind::String(text)) => self.pad_text(self.truncate(text), out),
            ('q', Kind::String(text)) => self.pad_text(&as_json(&self.truncate(text).into())?, out),
            ('b' | 'd' | 'o' | 'x' | 'X', Kind::Number(number)) => self.whole_number(number, out)?,
            ('e' | 'E' | 'f' | 'g' | 'G', Kind::Number(number)) => self.real_number(number, out),
            _ => self.pad_text(&as_json(&value)?, out),
        }
        Ok(())
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    /// A precision of zero cuts nothing.
    fn truncate<'t>(&self, text: &'t str) -> &'t str {
        self.precision.filter(|&count| count > 0).map_or(text, |count| first_characters(text, count))
    }

    fn pad_text(&self, text: &str, out: &mut String) {
        let missing = self.width - text.graphemes(true).take(self.width).count();
        self.pad(text, if self.has('0') { '0' } else { ' ' }, missing, out);
    }

    fn pad(&self, text: &str, fill: char, missing: usize, out: &mut String) {
        let (before, after) = if self.has('-') { (0, missing) } else { (missing, 0) };
        out.extend(repeat_n(fill, before));
        out.push_str(text);
        out.extend(repeat_n(fill, after));
    }

    fn whole_number(&self, number: &Number, out: &mut String) -> Result<(), String> {
        let (radix, prefix) = match self.letter {
            'b' => (2, "0b"),
            'o' => (8, "0"),
            'x' | 'X' => (16, "0x"),
            _ => (10, ""),
        };
        let digits = number.digits_in_radix(radix).ok_or("it must be a whole number")?;
        if number.is_zero() && self.precision == Some(0) {
            return Ok(());
        }
        let lead = [self.sign(number.is_sign_negative() && !number.is_zero()), if self.has('#') { prefix } else { "" }];
        let zeros = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let fills_with_zeros = self.has('0') && !self.has('-') && self.precision.is_none();
        self.pad_number(&lead.concat(), &(zeros + &digits), fills_with_zeros, out);
        Ok(())
    }

    fn real_number(&self, number: &Number, out: &mut String) {
        let (notation, digits) = match self.letter {
            'f' => (Notation::Fixed, self.precision.or(Some(6))),
            'e' | 'E' => (Notation::Exponent, self.precision.or(Some(6))),
            _ => (Notation::General, self.precision),
        };
        if number.is_infinite() {
            let sign = if number.is_sign_negative() {
                "-"
            } else if self.has(' ') {
                " "
            } else {
                "+"
            };
            return self.pad(&[sign, "Inf"].concat(), ' ', self.width.saturating_sub(4), out);
        }
        let digits = number.abs().format(notation, digits);
        self.pad_number(self.sign(number.is_sign_negative()), &digits, self.has('0'), out);
    }

    fn sign(&self, negative: bool) -> &'static str {
        if negative { "-" } else { ["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or("") }
    }

    /// Zeros go between the sign and the digits, and spaces around both.
    fn pad_number(&self, lead: &str, digits: &str, with_zeros: bool, out: &mut String) {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        let zeros = if with_zeros { missing } else { 0 };
        let mut text = [lead, &"0".repeat(zeros), digits].concat();
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        self.pad(&text, ' ', missing - zeros, out);
    }
}

fn take<'a>(rest: &mut &'a str, characters: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !characters.contains(c)).unwrap_or(rest.len()));
    taken
}

fn take_count(rest: &mut &str) -> usize {
    let add = |count: usize, digit: u8| count.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
    take(rest, "0123456789").bytes().fold(0, add)
}

fn eat(rest: &mut &str, c: char) -> bool {
    rest.strip_prefix(c).map(|after| *rest = after).is_some()
}
