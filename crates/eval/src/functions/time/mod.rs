mod duration;
mod layout;
mod timestamp;

use value::{Type, Value};

pub(super) use self::timestamp::{Strictness, Timestamp};
use super::Context;
use crate::function::{Error, Perhaps, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Writes an RFC 3339 timestamp in another layout: `YYYY` `YY` year, `MMMM` `MMM` `MM` `M` month, `DD` `D` day,
    /// `EEEE` `EEE` weekday, `hh` `h` hour of 24, `HH` `H` hour of 12, `AA` `aa` AM or PM, `mm` `m` minute, `ss` `s`
    /// second, `ZZZZZ` `ZZZZ` `ZZZ` `Z` offset. Other letters go between single quotes.
    fn formatdate(layout: &str, timestamp: &str) -> Result<String> {
        layout::format(layout, &parse(1, timestamp, Strictness::Strict)?).map_err(|reason| Error::argument(0, reason))
    }

    /// The time at which the engine makes its plan. It is unknown in a module, and the present time in a unit.
    #[effect(Volatile)]
    fn plantimestamp(&context) -> Perhaps<String> {
        match context.dialect {
            super::Dialect::OpenTofu => Perhaps::Unknown(Value::unknown(Type::String)),
            super::Dialect::Terragrunt => Perhaps::Known(timestamp()),
        }
    }

    /// Adds a duration such as `"1h30m"` or `"-10s"` to an RFC 3339 timestamp. The units are `h`, `m`, `s`, `ms`, `us`
    /// and `ns`.
    fn timeadd(timestamp: &str, duration: &str) -> Result<String> {
        const EXPECTED: &str = "it must be like \"1h30m\" or \"-10s\", with no unit above hours, and under 292 years";
        let nanoseconds = duration::parse(duration).ok_or_else(|| Error::argument(1, EXPECTED))?;
        Ok(parse(0, timestamp, Strictness::Strict)?.plus(nanoseconds).to_string())
    }

    /// Compares two RFC 3339 timestamps: -1 if `a` is earlier, 0 if they are the same moment, and 1 if it is later.
    fn timecmp(a: &str, b: &str) -> Result<i64> {
        Ok(parse(0, a, Strictness::Lenient)?.instant().cmp(&parse(1, b, Strictness::Lenient)?.instant()) as i64)
    }

    /// The present time in UTC, as an RFC 3339 timestamp.
    #[effect(Volatile)]
    fn timestamp() -> String {
        format!("{:.0}", jiff::Timestamp::now())
    }
}

fn parse(index: usize, text: &str, strictness: Strictness) -> Result<Timestamp> {
    Timestamp::parse(text, strictness).map_err(|reason| Error::argument(index, reason))
}
