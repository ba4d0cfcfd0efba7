use std::io;
use std::sync::Arc;

use diag::{Diagnostics, Sources};
use eval::functions::{Context, Dialect};
use eval::{FileKind, Files, Listing, RegexCache, TypeConstraint, Variables};
use module::Loader;
use paths::AbsPath;
use syntax::Expr;
use value::{Marks, Type, Value};

use crate::{check_diagnostics, nowhere};

const SECRET: &str = "s3cr3t-v4lu3";

/// Only spaces lie between the tokens. The formatter keeps a valid file's tokens, and has nothing to do a second time.
pub fn hcl(text: &str) {
    let mut end = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    for token in syntax::tokenize(text) {
        assert_eq!(text[end..token.range().start].trim_matches([' ', '\t']), "");
        end = token.range().end;
    }
    assert_eq!(end, text.len());

    let sources = Sources::default();
    let (body, errors) = syntax::parse(&sources.add("before", text));
    check_diagnostics(&errors, &sources);
    let formatted = syntax::format(text);
    if !errors.has_errors() {
        assert_eq!(tokens(&formatted), tokens(text));
        assert_eq!(syntax::format(&formatted), formatted);
    }
    for attribute in &body.attributes {
        check_diagnostics(&TypeConstraint::parse(&attribute.value).err().unwrap_or_default(), &sources);
    }
}

fn tokens(text: &str) -> Vec<&str> {
    syntax::tokenize(text).iter().map(|token| &text[token.range()]).collect()
}

/// With a module's blocks. What is found inside a string points into the file, whatever escapes come before it.
pub fn hcl_json(text: &str) {
    let loader = Loader::new(Arc::default());
    let file = loader.file_from_text(nowhere().join("main.tf.json"), text);
    check_diagnostics(&file.syntax_errors, loader.sources());
    for reference in file.blocks.iter().flat_map(|block| eval::references_in(&block.body)) {
        assert!(text.get(reference.span().range()).is_some(), "{reference:?}");
    }
}

/// As a template and as an expression, it gives a value or errors, and no error tells a sensitive value.
pub fn template(text: &str) {
    let world = World::default();
    let values = Value::object([
        ("text", "a b é".into()),
        ("data", value::json::parse(r#"{"a": [1, 2.5, null], "b": {"c": true}}"#).unwrap()),
        ("unknown", Value::unknown(Type::Dynamic)),
        ("later", Value::unknown(Type::list(Type::String))),
        ("secret", Value::from(SECRET).with_marks(Marks::SENSITIVE)),
    ]);
    let file = world.sources.add("template", text);
    for (expr, errors) in [syntax::parse_template(&file), syntax::parse_expression(&file)] {
        let errors = errors.or(()).and_then(|()| world.evaluate(&expr, &values)).err().unwrap_or_default();
        check_diagnostics(&errors, &world.sources);
        let may_tell = text.contains("nonsensitive") || text.contains(SECRET);
        assert!(may_tell || !format!("{errors:?}").contains(SECRET), "{errors:?}");
    }
}

/// What can be read can be written, and then reads the same.
pub fn yaml(text: &str) {
    let world = World::default();
    let call = |source: &str, argument: Value| {
        let (expr, _) = syntax::parse_expression(&world.sources.add("call", source));
        world.evaluate(&expr, &Value::object([("x", argument)]))
    };
    let Ok(value) = call("yamldecode(x)", text.into()) else { return };
    // Aliases can make much of little.
    if value.size() < 1 << 20 {
        let written = call("yamlencode(x)", value).unwrap();
        // As in OpenTofu, an infinity is written as a word that reads back as a string.
        if !written.as_str().unwrap().contains("Inf\n") {
            assert_eq!(call("yamlencode(yamldecode(x))", written.clone()), Ok(written));
        }
    }
}

/// Has no files.
#[derive(Default)]
struct World {
    sources: Sources,
    regexes: RegexCache,
}

impl World {
    fn evaluate(&self, expr: &Expr, values: &Value) -> Result<Value, Diagnostics> {
        eval::evaluate(expr, &Variables { values, context: Context::new(Dialect::OpenTofu, self) })
    }
}

impl Files for World {
    fn base_dir(&self) -> AbsPath {
        nowhere()
    }

    fn current_dir(&self) -> io::Result<AbsPath> {
        Ok(nowhere())
    }

    fn home_dir(&self) -> Option<AbsPath> {
        None
    }

    fn read(&self, _: &AbsPath) -> io::Result<Arc<[u8]>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn kind(&self, _: &AbsPath) -> io::Result<Option<FileKind>> {
        Ok(None)
    }

    fn list(&self, _: &AbsPath) -> io::Result<Listing> {
        Ok(Listing::default())
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn regexes(&self) -> &RegexCache {
        &self.regexes
    }
}
