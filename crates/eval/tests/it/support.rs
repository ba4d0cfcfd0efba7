use diag::{Diagnostics, Sources};
use paths::AbsPath;
use syntax::Expr;
use terrane_eval::functions::{Context, Dialect};
use terrane_eval::{Disk, Variables, evaluate};
use value::{Marks, Type, Value};

/// Each line of `cases` is `EXPRESSION ==> RESULT`. A result is a value in its debug form, or `error at `TEXT``
/// for each error, where the text is what the error points at.
#[track_caller]
pub(crate) fn check(cases: &str) {
    check_in(Dialect::OpenTofu, cases);
}

#[track_caller]
pub(crate) fn check_in(dialect: Dialect, cases: &str) {
    check_with(cases, |source| outcome(source, run(dialect, source)));
}

#[track_caller]
pub(crate) fn check_with(cases: &str, answer: impl Fn(&str) -> String) {
    let mut failures = String::new();
    for case in cases.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (source, expected) = case.split_once(" ==> ").expect("a case has `==>`");
        let actual = answer(source);
        if actual != expected {
            failures += &format!("{source}\n  expected {expected}\n     found {actual}\n");
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

pub(crate) fn outcome(source: &str, result: Result<Value, Diagnostics>) -> String {
    match result {
        Ok(value) => format!("{value:?}"),
        Err(errors) => {
            let places =
                errors.iter().map(|error| format!("error at `{}`", &source[error.span.unwrap_or_default().range()]));
            places.collect::<Vec<_>>().join(", ")
        }
    }
}

pub(crate) fn parse(source: &str) -> Expr {
    let (expr, errors) = syntax::parse_expression(&Sources::default().add("<test>", source));
    assert!(errors.is_empty(), "{source}: {errors:?}");
    expr
}

pub(crate) fn run(dialect: Dialect, source: &str) -> Result<Value, Diagnostics> {
    let mock = |json: &str| value::json::parse(json).expect("valid JSON").with_marks(Marks::MOCK);
    let values = Value::object([
        ("unknown", Value::unknown(Type::Dynamic)),
        ("unknown_string", Value::unknown(Type::String)),
        ("unknown_list", Value::unknown(Type::list(Type::object([("id", Type::Number)])))),
        ("mock", mock(r#"{"id": "a", "yes": true, "zero": 0, "none": null, "empty": [], "list": ["a", "b"]}"#)),
    ]);
    let sources = Sources::default();
    let disk = Disk {
        base_dir: AbsPath::new(env!("CARGO_MANIFEST_DIR")).expect("an absolute path"),
        sources: &sources,
        regexes: Default::default(),
    };
    evaluate(&parse(source), &Variables { values: &values, context: Context::new(dialect, &disk) })
}
