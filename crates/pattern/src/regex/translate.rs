//! Reads Go's syntax and writes the same expression for the `regex` crate.
//!
//! Nothing is passed through as it stands: every character is written as an escape or is alphanumeric, and every
//! flag is spelt out on the atom that it affects. So none of the crate's own extensions can be reached.

use crate::Cursor;

/// Go's bound on a count, and on the product of nested counts.
const MAX_REPEAT: u32 = 1000;

pub(super) struct Translated {
    pub pattern: String,
    pub group_names: Vec<Option<String>>,
}

pub(super) fn translate(pattern: &str) -> Result<Translated, String> {
    let mut translator = Translator {
        input: Cursor(pattern),
        output: String::new(),
        group_names: Vec::new(),
        flags: Flags::default(),
        open: Vec::new(),
        operand: None,
        copies: 1,
    };
    let mut after_repeat = false;
    while !translator.input.0.is_empty() {
        let count = translator.repeat_operator()?;
        match count {
            Some(_) if after_repeat => return Err("one repetition follows another".into()),
            Some((min, max)) => translator.repeat(min, max)?,
            None => translator.item()?,
        }
        after_repeat = count.is_some();
    }
    if !translator.open.is_empty() {
        return Err("a `(` is never closed".into());
    }
    Ok(Translated { pattern: translator.output, group_names: translator.group_names })
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    ungreedy: bool,
}

/// What a repetition would apply to.
#[derive(Clone, Copy)]
struct Operand {
    start: usize,
    /// The largest product of nested counts within it.
    copies: u32,
    repeated: bool,
}

struct OpenGroup {
    start: usize,
    outer_flags: Flags,
    outer_copies: u32,
}

struct Translator<'a> {
    input: Cursor<'a>,
    output: String,
    group_names: Vec<Option<String>>,
    flags: Flags,
    open: Vec<OpenGroup>,
    operand: Option<Operand>,
    /// The largest product of nested counts in the innermost open group.
    copies: u32,
}

impl Translator<'_> {
    fn item(&mut self) -> Result<(), String> {
        if self.input.eat(r"\Q") {
            let quoted = self.input.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.input.0));
            quoted.chars().for_each(|c| self.foldable_atom(&literal(c)));
        } else if let Some(class) = self.escaped_class()? {
            self.foldable_atom(&class);
        } else if let Some((_, assertion)) = ASSERTIONS.iter().find(|(written, _)| self.input.eat(written)) {
            self.atom(assertion);
        } else {
            match self.input.take() {
                Some('(') => self.open_group()?,
                Some(')') => self.close_group()?,
                Some('|') => {
                    self.output.push('|');
                    self.operand = None;
                }
                Some('^') => self.atom(if self.flags.multi_line { "(?m:^)" } else { "^" }),
                Some('$') => self.atom(if self.flags.multi_line { "(?m:$)" } else { "$" }),
                Some('.') => self.atom(if self.flags.dot_matches_newline { "(?s:.)" } else { "." }),
                Some('[') => {
                    let class = self.bracketed_class()?;
                    self.foldable_atom(&class);
                }
                Some(c) => {
                    let c = if c == '\\' { self.escape()? } else { c };
                    self.foldable_atom(&literal(c));
                }
                None => {}
            }
        }
        Ok(())
    }

    fn atom(&mut self, text: &str) {
        self.operand = Some(Operand { start: self.output.len(), copies: 1, repeated: false });
        self.output.push_str(text);
    }

    fn foldable_atom(&mut self, text: &str) {
        if self.flags.ignore_case { self.atom(&format!("(?i:{text})")) } else { self.atom(text) }
    }

    /// Takes `*`, `+`, `?` or a count, and gives its bounds. A `{` that starts no count is an ordinary character.
    fn repeat_operator(&mut self) -> Result<Option<(u32, Option<u32>)>, String> {
        let mut ahead = self.input;
        let bounds = match ahead.take() {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => counted_bounds(&mut ahead),
            _ => None,
        };
        let Some((min, max)) = bounds else { return Ok(None) };
        if max.is_some_and(|max| max < min) {
            return Err("a repetition's minimum is above its maximum".into());
        }
        self.input = ahead;
        Ok(bounds)
    }

    fn repeat(&mut self, min: u32, max: Option<u32>) -> Result<(), String> {
        let operand = self.operand.as_mut().ok_or("a repetition has nothing to repeat")?;
        operand.copies = operand.copies.saturating_mul(max.unwrap_or(min).max(1));
        if operand.copies > MAX_REPEAT {
            return Err(format!("it repeats something more than {MAX_REPEAT} times"));
        }
        self.copies = self.copies.max(operand.copies);
        if std::mem::replace(&mut operand.repeated, true) {
            self.output.insert_str(operand.start, "(?:");
            self.output.push(')');
        }
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        let lazy = if self.input.eat("?") != self.flags.ungreedy { "?" } else { "" };
        self.output.push_str(&format!("{{{min},{max}}}{lazy}"));
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), String> {
        let group = OpenGroup { start: self.output.len(), outer_flags: self.flags, outer_copies: self.copies };
        if self.input.eat("?P<") || self.input.eat("?<") {
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = self.input.until(">").filter(is_name);
            let name =
                name.ok_or("`(?<` must start a group name of letters, digits and `_`; there is no look-behind")?;
            self.group_names.push(Some(name.to_owned()));
            self.output.push('(');
        } else if !self.input.eat("?") {
            self.group_names.push(None);
            self.output.push('(');
        } else if self.set_flags()? == ':' {
            self.output.push_str("(?:");
        } else {
            return Ok(());
        }
        self.open.push(group);
        (self.operand, self.copies) = (None, 1);
        Ok(())
    }

    /// Reads the flags after `(?`, and gives the `:` or `)` that ends them.
    fn set_flags(&mut self) -> Result<char, String> {
        let (mut on, mut may_end) = (true, true);
        loop {
            let next = self.input.take();
            match next {
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multi_line = on,
                Some('s') => self.flags.dot_matches_newline = on,
                Some('U') => self.flags.ungreedy = on,
                Some('-') if on => on = false,
                Some(end @ (':' | ')')) if may_end => return Ok(end),
                _ => return Err("`(?` must start a name or the flags i, m, s and U; there is no look-ahead".into()),
            }
            may_end = next != Some('-');
        }
    }

    fn close_group(&mut self) -> Result<(), String> {
        let group = self.open.pop().ok_or("a `)` closes nothing")?;
        self.output.push(')');
        self.operand = Some(Operand { start: group.start, copies: self.copies, repeated: false });
        self.flags = group.outer_flags;
        self.copies = self.copies.max(group.outer_copies);
        Ok(())
    }

    fn bracketed_class(&mut self) -> Result<String, String> {
        let mut class = String::from(if self.input.eat("^") { "[^" } else { "[" });
        // A `]` in first place is a member.
        loop {
            if let Some(named) = self.posix_class()? {
                class.push_str(&named);
            } else if let Some(escaped) = self.escaped_class()? {
                class.push_str(&escaped);
            } else {
                let low = self.class_member()?;
                let is_range = !self.input.0.starts_with("-]") && self.input.eat("-");
                let high = if is_range { self.class_member()? } else { low };
                if high < low {
                    return Err(format!("the range {low}-{high} runs backwards"));
                }
                class.push_str(&format!("{}-{}", literal(low), literal(high)));
            }
            if self.input.eat("]") {
                return Ok(class + "]");
            }
        }
    }

    fn class_member(&mut self) -> Result<char, String> {
        match self.input.take().ok_or("a `[` is never closed")? {
            '\\' => self.escape(),
            c => Ok(c),
        }
    }

    /// Takes a class such as `[:alpha:]`, if one comes next.
    fn posix_class(&mut self) -> Result<Option<String>, String> {
        const NAMES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
        let mut ahead = self.input;
        let Some(name) = ahead.eat("[:").then(|| ahead.until(":]")).flatten() else { return Ok(None) };
        if !NAMES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
            return Err(format!("there is no class [:{name}:]"));
        }
        self.input = ahead;
        Ok(Some(format!("[:{name}:]")))
    }

    /// Takes a class such as `\d` or `\p{Greek}`, if one comes next.
    fn escaped_class(&mut self) -> Result<Option<String>, String> {
        let mut ahead = self.input;
        let Some(letter) = ahead.eat("\\").then(|| ahead.take()).flatten() else { return Ok(None) };
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            'p' => {
                let name =
                    if ahead.eat("{") { ahead.until("}").map(String::from) } else { ahead.take().map(String::from) };
                let name = name.ok_or(r"`\p` must be followed by a letter or by a name in braces")?;
                negated ^= name.starts_with('^');
                unicode_class(name.strip_prefix('^').unwrap_or(&name))?
            }
            _ => return Ok(None),
        };
        self.input = ahead;
        Ok(Some(format!("[{}{members}]", if negated { "^" } else { "" })))
    }

    /// The character that the text after a backslash stands for.
    fn escape(&mut self) -> Result<char, String> {
        let letter = self.input.take().ok_or("it ends with a backslash")?;
        let code = match letter {
            'a' => Some(0x07),
            'f' => Some(0x0c),
            'n' => Some(0x0a),
            'r' => Some(0x0d),
            't' => Some(0x09),
            'v' => Some(0x0b),
            // A lone digit other than 0 would be a back-reference, which Go lacks.
            '0'..='7' if letter == '0' || self.input.peek().is_some_and(|c| c.is_digit(8)) => {
                let mut code = letter as u32 - '0' as u32;
                for _ in 0..2 {
                    let Some(digit) = self.input.peek().and_then(|c| c.to_digit(8)) else { break };
                    self.input.take();
                    code = code * 8 + digit;
                }
                Some(code)
            }
            'x' => self.hexadecimal(),
            _ => (letter.is_ascii() && !letter.is_ascii_alphanumeric()).then_some(letter as u32),
        };
        code.and_then(char::from_u32).ok_or_else(|| format!(r"the escape that starts `\{letter}` is not known"))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if self.input.eat("{") {
            let digits = self.input.until("}").filter(|digits| !digits.starts_with('+'))?;
            u32::from_str_radix(digits, 16).ok()
        } else {
            Some(self.input.take()?.to_digit(16)? * 16 + self.input.take()?.to_digit(16)?)
        }
    }
}

const ASSERTIONS: [(&str, &str); 4] = [(r"\A", "^"), (r"\z", "$"), (r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")];

/// Reads `n}`, `n,}` or `n,m}`.
fn counted_bounds(input: &mut Cursor) -> Option<(u32, Option<u32>)> {
    fn count(input: &mut Cursor) -> Option<u32> {
        let (digits, rest) = input.0.split_at(input.0.bytes().take_while(u8::is_ascii_digit).count());
        input.0 = rest;
        (digits == "0" || digits.starts_with(|c| c != '0')).then(|| digits.parse().unwrap_or(u32::MAX))
    }
    let min = count(input)?;
    if input.eat(",}") {
        return Some((min, None));
    }
    let max = if input.eat(",") { count(input)? } else { min };
    input.eat("}").then_some((min, Some(max)))
}

/// Go knows general categories and scripts, and none of Unicode's other properties.
fn unicode_class(name: &str) -> Result<String, String> {
    let is_word = name.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c));
    let mut spellings = ["gc", "sc"].into_iter().map(|property| format!(r"\p{{{property}={name}}}"));
    spellings
        .find(|class| is_word && regex::Regex::new(class).is_ok())
        .ok_or_else(|| format!("there is no Unicode category or script {name:?}"))
}

fn literal(c: char) -> String {
    if c.is_alphanumeric() { c.to_string() } else { format!(r"\x{{{:x}}}", c as u32) }
}
