//! What a scalar's text means: a null, a bool, a number, a date or a string.

use value::{Kind, Number, SmolStr, Type, Value};

use crate::functions::encoding::decode_base64;
use crate::functions::time::{Strictness, Timestamp};

/// What `!!` stands for.
pub(super) const CORE_PREFIX: &str = "tag:yaml.org,2002:";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Plain,
    Quoted,
    Block,
}

pub(super) struct Scalar<'a> {
    pub text: &'a str,
    /// The name of a core tag, such as `str`.
    pub tag: Option<&'a str>,
    pub style: Style,
}

impl Scalar<'_> {
    /// A block is resolved like plain text and then made a string again, so that one holding `yes` gives `"true"`.
    pub(super) fn value(&self) -> Result<Value, String> {
        let value = self.resolve()?;
        if self.style == Style::Block && self.tag.is_none() {
            return value.convert(&Type::String).map_err(|error| error.reason);
        }
        Ok(value)
    }

    /// Keys are resolved too: `on` is the key `"true"`.
    pub(super) fn key(&self) -> Result<SmolStr, String> {
        match self.resolve()?.kind() {
            Kind::String(text) => Ok(text.clone()),
            Kind::Bool(value) => Ok(value.to_string().into()),
            Kind::Number(number) => Ok(number.to_string().into()),
            _ => Err("a key cannot be null".into()),
        }
    }

    /// The look of the text goes before any tag but `!!str` and `!!binary`.
    fn resolve(&self) -> Result<Value, String> {
        let Self { text, tag, style } = *self;
        let may_be_typed = text.bytes().next().is_none_or(|first| b"0123456789+-.~yYnNtTfFoO".contains(&first));
        let value = match tag {
            None if style == Style::Quoted || !may_be_typed => Some(text.into()),
            None => Some(self.by_look()?.unwrap_or_else(|| text.into())),
            Some("str") => Some(text.into()),
            Some("binary") => decode_base64(text).ok().map(|_| text.into()),
            Some("bool" | "int" | "float" | "null" | "timestamp") if style == Style::Quoted && may_be_typed => {
                Some(text.into())
            }
            Some("bool" | "timestamp") => self.by_look()?,
            Some("int" | "float") => self.by_look()?.or_else(|| number(&text.replace('_', ""))),
            Some("null") => Some(self.by_look()?.unwrap_or(Value::NULL)),
            Some(_) => None,
        };
        value.ok_or_else(|| format!("this scalar cannot be read as !!{}", tag.unwrap_or_default()))
    }

    fn by_look(&self) -> Result<Option<Value>, String> {
        let text = self.text;
        Ok(match text {
            "" | "~" | "null" | "Null" | "NULL" => Some(Value::NULL),
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true.into()),
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false.into()),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Number::INFINITY.into()),
            "-.inf" | "-.Inf" | "-.INF" => Some(Number::NEGATIVE_INFINITY.into()),
            ".nan" | ".NaN" | ".NAN" => return Err("the language has no NaN".into()),
            _ if looks_numeric(text) => Some(number(text).ok_or("this number is out of range")?),
            _ if text.starts_with('.') => text.parse::<Number>().ok().map(Value::from),
            _ if text.as_bytes().get(4) == Some(&b'-') && matches!(self.tag, None | Some("timestamp")) => {
                Timestamp::parse(text, Strictness::Yaml).ok().map(|timestamp| timestamp.to_string().into())
            }
            _ => None,
        })
    }
}

fn looks_numeric(text: &str) -> bool {
    let are_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
    match text.split_at_checked(2) {
        Some(("0x", digits)) => return are_digits(digits, 16),
        Some(("0o", digits)) => return are_digits(digits, 8),
        _ => {}
    }
    let (mantissa, exponent) = unsigned(text).split_once(['e', 'E']).unwrap_or((unsigned(text), "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.bytes().chain(fraction.bytes()).peekable();
    digits.peek().is_some() && digits.all(|byte| byte.is_ascii_digit()) && are_digits(unsigned(exponent), 10)
}

/// A decimal of any size, or up to 64 bits in another base.
fn number(text: &str) -> Option<Value> {
    let (radix, digits) = match unsigned(text).split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => return text.parse::<Number>().ok().map(Value::from),
    };
    let magnitude = Number::from(usize::from_str_radix(digits, radix).ok()?);
    Some(if text.starts_with('-') { magnitude.negated() } else { magnitude }.into())
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}
