use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use terrane_syntax::*;
use unicode_normalization::UnicodeNormalization;

use crate::{file, json, outline};

const FRAGMENTS: &[&str] = &[
    "\"", "${", "%{", "~", "{", "}", "[", "]", "(", ")", "\n", "\r", "\n  ", " ", ",", ".", "*", "=", ":", "?", "-",
    "#", "/*", "*/", "<<-E\n", "E\n", "$", "%", "\\", "\\u", "a", "é", "1", "e", "for ", "if ", "endif", "\u{feff}",
];

/// Valid expressions. `·` stands where spacing is free.
fn expression() -> impl Strategy<Value = String> {
    let leaves =
        &["1", "2.5", "a", "null", "b·.·c·.·0", "\"é $${x}\"", "[·]", "{·}", "(<<-E\n  x\n   ${·y·}\n  E\n·)"][..];
    let shapes = &[
        "X·+·Y",
        "X ·-·Y",
        "X·&&·!·Y",
        "-·X",
        "(·X·?·Y· :·1·)",
        "(·X·#c\n·)·.·0 ·.·1",
        "X·[·Y·]",
        "X·[·*·]·.·a",
        "p·::·f·(·X·,·\n·Y ·...·)",
        "[·\n·X·,·// c\n·Y·,·\n·]",
        "{·\n·k·=·X·\n·\"key\"·=·Y·/*c*/·\n·}",
        "{·for ·k·,·v ·in ·X ·: ·k·=>·Y ·if ·v·}",
        "\" ${~·X·} %{·if ·Y·~} z%{·endif·}\"",
    ][..];
    select(leaves).prop_map(String::from).prop_recursive(4, 24, 2, move |inner| {
        (select(shapes), inner.clone(), inner).prop_map(|(shape, x, y)| shape.replace('X', &x).replace('Y', &y))
    })
}

fn valid_file() -> impl Strategy<Value = String> {
    let gaps = prop::collection::vec(select(&["", " ", "\t  "][..]), 1..12);
    (expression(), expression(), gaps, select(&["\n", "\r\n"][..])).prop_map(|(first, second, gaps, line_end)| {
        let text = format!("·a·=·{first}·\n·b·\"l\"·{{·\n·long·=·{second}·#c\n·c·=·1·\n·}}·\n").replace('\n', line_end);
        text.split('·').zip(gaps.iter().cycle()).flat_map(|(part, gap)| [part, gap]).collect()
    })
}

fn any_text() -> impl Strategy<Value = String> {
    let json = Just(r#"{"a": [1, "\n${b[\"c\"]}é"], "variable": {"v": {"type": "a"}}}"#.to_owned());
    let edits = prop::collection::vec((any::<Index>(), 0..3_usize, select(FRAGMENTS)), 1..5);
    let mutated = (prop_oneof![3 => valid_file(), 1 => json], edits).prop_map(|(mut text, edits)| {
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.ceil_char_boundary(start + removed), inserted);
        }
        text
    });
    let soup = prop::collection::vec(select(FRAGMENTS), 0..30).prop_map(|fragments| fragments.concat());
    prop_oneof![3 => mutated, 2 => soup, 1 => any::<String>()]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn tokens_print_back_to_the_input(text in any_text()) {
        let mut printed = String::from(if text.starts_with('\u{feff}') { "\u{feff}" } else { "" });
        for token in tokenize(&text) {
            printed.extend(text[printed.len()..token.range().start].matches([' ', '\t']));
            printed.push_str(&text[token.range()]);
        }
        prop_assert_eq!(printed, text);
    }

    #[test]
    fn any_text_gives_a_tree_and_errors_that_point_into_it(text in any_text()) {
        let file = file(&text);
        let (body, diagnostics) = parse(&file);
        prop_assert!(diagnostics.has_errors() || !outline::body(&body).contains("ERROR"));
        let others = [parse_expression(&file).1, parse_template(&file).1, parse_json(&file, &json::SCHEMA).1];
        for diagnostic in others.into_iter().flatten().chain(diagnostics) {
            prop_assert!(text.get(diagnostic.span.unwrap().range()).is_some(), "{diagnostic:?}");
        }
        format(&text);
    }

    #[test]
    fn formatting_settles_and_keeps_the_meaning(text in valid_file()) {
        let formatted = format(&text);
        prop_assert_eq!(&format(&formatted), &formatted);
        let [before, after] = [text, formatted].map(|text| parse(&file(&text))).map(|(body, errors)| errors.or(outline::body(&body)));
        prop_assert_eq!(before.unwrap(), after.unwrap());
    }

    #[test]
    fn a_quoted_string_reads_back(text in any_text()) {
        let (expr, _) = parse_expression(&file(&value::hcl::quote(&text)));
        prop_assert_eq!(expr.kind, ExprKind::String(text.nfc().collect()));
    }
}
