//! Character encodings by their IANA names.
//!
//! `encoding_rs` holds the tables, but its labels are the web's, where Latin-1 means Windows-1252 and UTF-16 cannot be
//! written. So the names are listed here.

use encoding_rs::Encoding;
use oem_cp::code_table as oem;

#[derive(Clone, Copy)]
pub(super) enum Charset {
    Ascii,
    Latin1,
    /// Big-endian, unless a byte order mark says otherwise. It is written with one.
    Utf16,
    Utf16Be,
    Utf16Le,
    /// The upper half of a DOS code page.
    Dos(&'static [char; 128]),
    /// The web's encoding of one byte a character, which fills the gaps in the IANA one with control characters.
    SingleByte(&'static Encoding),
    /// Windows-1254, but with control characters from 0x80 to 0x9f.
    Latin5,
    MultiByte(&'static Encoding),
}

impl Charset {
    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.trim();
        let is_listed = |names: &str| names.split(' ').any(|known| known.eq_ignore_ascii_case(name));
        let web = |names: &str| Encoding::for_label(names.split(' ').next()?.as_bytes());
        (OWN.iter().find(|(names, _)| is_listed(names)).map(|(_, charset)| *charset))
            .or_else(|| SINGLE_BYTE.lines().find(|names| is_listed(names)).and_then(web).map(Self::SingleByte))
            .or_else(|| MULTI_BYTE.lines().find(|names| is_listed(names)).and_then(web).map(Self::MultiByte))
            .filter(|_| !name.is_empty())
    }

    /// `None` when some character has no code.
    pub(super) fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf16 => Self::Utf16Be.encode(&format!("\u{feff}{text}")),
            Self::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::MultiByte(encoding) => {
                // The web writes some missing characters as others that look alike, such as `¥` as `\`.
                let (bytes, ..) = encoding.encode(text);
                (encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.into_owned())
            }
            _ => {
                let table = self.table();
                text.chars().map(|c| Some(table.iter().position(|&entry| entry == Some(c))? as u8)).collect()
            }
        }
    }

    /// `None` when some bytes stand for no character.
    pub(super) fn decode(self, bytes: &[u8]) -> Option<String> {
        let strictly = |encoding: &'static Encoding, bytes| {
            encoding.decode_without_bom_handling_and_without_replacement(bytes).map(String::from)
        };
        let text = match (self, bytes) {
            (Self::Utf16, [0xff, 0xfe, rest @ ..]) | (Self::Utf16Le, rest) => strictly(encoding_rs::UTF_16LE, rest),
            (Self::Utf16, [0xfe, 0xff, rest @ ..] | rest) | (Self::Utf16Be, rest) => {
                strictly(encoding_rs::UTF_16BE, rest)
            }
            (Self::MultiByte(encoding), _) => strictly(encoding, bytes),
            _ => {
                let table = self.table();
                bytes.iter().map(|&byte| table[usize::from(byte)]).collect()
            }
        };
        text.filter(|text| !text.contains(char::REPLACEMENT_CHARACTER))
    }

    /// What each byte stands for on its own.
    fn table(self) -> [Option<char>; 256] {
        let web =
            |encoding, byte| Self::MultiByte(encoding).decode(&[byte])?.chars().next().filter(|c| !c.is_control());
        std::array::from_fn(|index| match (self, index as u8) {
            (_, byte @ ..0x80) | (Self::Latin1, byte) | (Self::Latin5, byte @ ..0xa0) => Some(byte.into()),
            (Self::Latin5, byte) => web(encoding_rs::WINDOWS_1254, byte),
            (Self::SingleByte(encoding), byte) => web(encoding, byte),
            (Self::Dos(upper), _) => Some(upper[index - 0x80]),
            _ => None,
        })
    }
}

const OWN: [(&str, Charset); 15] = [
    (
        "US-ASCII iso-ir-6 ANSI_X3.4-1968 ANSI_X3.4-1986 ISO_646.irv:1991 ISO646-US us IBM367 cp367 csASCII",
        Charset::Ascii,
    ),
    ("ISO-8859-1 ISO_8859-1 ISO_8859-1:1987 iso-ir-100 latin1 l1 IBM819 CP819 csISOLatin1", Charset::Latin1),
    ("ISO-8859-9 ISO_8859-9 ISO_8859-9:1989 iso-ir-148 latin5 l5 csISOLatin5", Charset::Latin5),
    ("UTF-16 csUTF16", Charset::Utf16),
    ("UTF-16BE csUTF16BE", Charset::Utf16Be),
    ("UTF-16LE csUTF16LE", Charset::Utf16Le),
    ("IBM437 cp437 437 csPC8CodePage437", Charset::Dos(&oem::DECODING_TABLE_CP437)),
    ("IBM850 cp850 850 csPC850Multilingual", Charset::Dos(&oem::DECODING_TABLE_CP850)),
    ("IBM852 cp852 852 csPCp852", Charset::Dos(&oem::DECODING_TABLE_CP852)),
    ("IBM855 cp855 855 csIBM855", Charset::Dos(&oem::DECODING_TABLE_CP855)),
    ("IBM00858 CCSID00858 CP00858 PC-Multilingual-850+euro csIBM00858", Charset::Dos(&oem::DECODING_TABLE_CP858)),
    ("IBM860 cp860 860 csIBM860", Charset::Dos(&oem::DECODING_TABLE_CP860)),
    ("IBM862 cp862 862 csPC862LatinHebrew", Charset::Dos(&oem::DECODING_TABLE_CP862)),
    ("IBM863 cp863 863 csIBM863", Charset::Dos(&oem::DECODING_TABLE_CP863)),
    ("IBM865 cp865 865 csIBM865", Charset::Dos(&oem::DECODING_TABLE_CP865)),
];

/// One encoding a line, with the name that the web also uses first.
const SINGLE_BYTE: &str = "\
ISO-8859-2 ISO_8859-2 ISO_8859-2:1987 iso-ir-101 latin2 l2 csISOLatin2
ISO-8859-3 ISO_8859-3 ISO_8859-3:1988 iso-ir-109 latin3 l3 csISOLatin3
ISO-8859-4 ISO_8859-4 ISO_8859-4:1988 iso-ir-110 latin4 l4 csISOLatin4
ISO-8859-5 ISO_8859-5 ISO_8859-5:1988 iso-ir-144 cyrillic csISOLatinCyrillic
ISO-8859-6 ISO_8859-6 ISO_8859-6:1987 iso-ir-127 ECMA-114 ASMO-708 arabic csISOLatinArabic
ISO-8859-6-E ISO_8859-6-E csISO88596E ISO-8859-6-I ISO_8859-6-I csISO88596I
ISO-8859-7 ISO_8859-7 ISO_8859-7:1987 iso-ir-126 ELOT_928 ECMA-118 greek greek8 csISOLatinGreek
ISO-8859-8 ISO_8859-8 ISO_8859-8:1988 iso-ir-138 hebrew csISOLatinHebrew
ISO-8859-8-E ISO_8859-8-E csISO88598E ISO-8859-8-I ISO_8859-8-I csISO88598I
ISO-8859-10 ISO_8859-10:1992 iso-ir-157 latin6 l6 csISOLatin6
ISO-8859-13 csISO885913
ISO-8859-14 ISO_8859-14 ISO_8859-14:1998 iso-ir-199 latin8 l8 iso-celtic csISO885914
ISO-8859-15 ISO_8859-15 Latin-9 csISO885915
ISO-8859-16 ISO_8859-16 ISO_8859-16:2001 iso-ir-226 latin10 l10 csISO885916
IBM866 cp866 866 csIBM866
KOI8-R csKOI8R
KOI8-U csKOI8U
macintosh mac csMacintosh
windows-874 cswindows874
windows-1250 cswindows1250
windows-1251 cswindows1251
windows-1252 cswindows1252
windows-1253 cswindows1253
windows-1254 cswindows1254
windows-1255 cswindows1255
windows-1256 cswindows1256
windows-1257 cswindows1257
windows-1258 cswindows1258";

const MULTI_BYTE: &str = "\
UTF-8 csUTF8
Shift_JIS MS_Kanji csShiftJIS
EUC-JP Extended_UNIX_Code_Packed_Format_for_Japanese csEUCPkdFmtJapanese
ISO-2022-JP csISO2022JP
EUC-KR csEUCKR
GBK CP936 MS936 windows-936 csGBK
GB18030 csGB18030
Big5 csBig5";
