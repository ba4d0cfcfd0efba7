use diag::Span;

/// A file that would be generated into a module's own directory, by the `block` of another file.
pub struct GeneratedText {
    pub name: String,
    /// `None` when nothing is known of it.
    pub text: Option<String>,
    /// Whether the text has `null` for values that are not known, so that what is wrong in it may be false.
    pub is_sketch: bool,
    pub block: Span,
}
