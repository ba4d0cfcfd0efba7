//! The few XML documents that AWS takes and gives.

use roxmltree::{Document, Node};

use crate::Error;
use crate::http::Response;

/// What `pick` finds in the body. That it finds nothing is an error.
pub(super) fn read<T>(mut response: Response, pick: impl FnOnce(Node<'_, '_>) -> Option<T>) -> Result<T, Error> {
    let body = response.text()?;
    let picked = Document::parse(&body).ok().and_then(|document| pick(document.root_element()));
    picked.ok_or_else(|| response.unexpected("the expected XML"))
}

pub(super) fn all<'a, 'i>(within: Node<'a, 'i>, name: &str) -> impl Iterator<Item = Node<'a, 'i>> {
    within.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The text of the first element of that name, at any depth.
pub(super) fn text<'a>(within: Node<'a, '_>, name: &str) -> Option<&'a str> {
    all(within, name).next()?.text()
}

/// An element that holds `text`.
pub(super) fn leaf(name: &str, text: &str) -> String {
    element(name, &text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}

/// An element that holds other elements.
pub(super) fn element(name: &str, markup: &str) -> String {
    format!("<{name}>{markup}</{name}>")
}

pub(super) fn s3_document(name: &str, markup: &str) -> String {
    format!("<{name} xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">{markup}</{name}>")
}
