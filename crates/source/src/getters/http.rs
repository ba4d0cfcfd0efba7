//! Files on a web server, and pages that say where a package is.

use std::io::Read;

use cloud::http::{Request, Response};
use paths::AbsPath;

use super::Fetch;
use super::download::FILE_PARAMETERS;
use crate::checksum::Checksum;
use crate::credentials::netrc;
use crate::{FetchError, Source, Url};

/// The tag belongs in the page's head, and this is room for ten thousand checksums.
const MAX_PAGE: u64 = 1 << 20;

impl Fetch<'_> {
    pub(super) fn http_file(&self, url: &Url) -> Result<AbsPath, FetchError> {
        self.download(&self.download_of(url)?, || Ok(self.client.fetch(&self.request(url)?)?))
    }

    /// The source that the page names, in a header or in a `meta` tag.
    pub(super) fn referral(&self, url: &Url) -> Result<Source, FetchError> {
        if url.parameter("checksum").is_some_and(|text| !text.is_empty()) {
            return Err(FetchError::Parameter { name: "checksum", fault: "needs the address of an archive" });
        }
        let mut response = self.client.fetch(&self.request(url)?.query("terraform-get", "1"))?;
        let location = match response.header("x-terraform-get").filter(|location| !location.is_empty()) {
            Some(location) => Some(location.to_owned()),
            None => location_in_page(&page(&mut response)?),
        };
        let fault = "is no archive, and names no source in an `X-Terraform-Get` header or a `terraform-get` meta tag";
        Source::referred(&location.ok_or_else(|| FetchError::answer(response.url(), fault))?, response.url())
    }

    /// The checksum of `file` in the list at the address `list`.
    pub(super) fn listed_checksum(&self, list: &str, file: &Url) -> Result<Checksum, FetchError> {
        let list = Url::parse(list).filter(|list| matches!(list.scheme(), "http" | "https"));
        let list =
            list.ok_or(FetchError::Parameter { name: "checksum", fault: "needs a web address after `file:`" })?;
        let mut response = self.client.fetch(&self.request(&list)?)?;
        Checksum::listed(&page(&mut response)?, &file.path())
            .ok_or_else(|| FetchError::answer(response.url(), "lists no checksum for this file"))
    }

    fn request(&self, url: &Url) -> Result<Request, FetchError> {
        let request = Request::get(url.exposed_without(&FILE_PARAMETERS));
        let login = if url.has_credentials() { None } else { netrc::login_for(url.host(), &self.client)? };
        Ok(match login {
            Some(login) => request.header("authorization", login.basic()),
            None => request,
        })
    }
}

fn page(response: &mut Response) -> Result<String, FetchError> {
    let mut page = Vec::new();
    response.take(MAX_PAGE).read_to_end(&mut page).map_err(FetchError::Download)?;
    Ok(String::from_utf8_lossy(&page).into_owned())
}

fn location_in_page(page: &str) -> Option<String> {
    let uncommented = format!("-->{page}");
    let pieces = uncommented.split("<!--").filter_map(|piece| Some(piece.split_once("-->")?.1));
    pieces.flat_map(|piece| piece.split('<')).find_map(|tag| {
        let (name, attributes) = tag.split_once(char::is_whitespace)?;
        (name.eq_ignore_ascii_case("meta") && attribute(attributes, "name")? == "terraform-get")
            .then(|| Some(attribute(attributes, "content")?.replace("&amp;", "&")))?
    })
}

/// The value of `wanted` in a list of `name="value"`, as HTML tags and HTTP challenges have them.
pub(super) fn attribute<'a>(mut list: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        let (before, rest) = list.split_once('=')?;
        let rest = rest.trim_start();
        let value;
        (value, list) = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].split_once(quote)?,
            _ => rest.split_once([' ', '\t', '\n', ',', '>']).unwrap_or((rest, "")),
        };
        if before.trim_end().rsplit([' ', '\t', '\n', ',']).next()?.eq_ignore_ascii_case(wanted) {
            return Some(value);
        }
    }
}
