use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use terrane_value::Notation::{Exponent, Fixed, General};
use terrane_value::Number;

#[test]
fn numbers_are_formatted_as_go_does() {
    for (text, notation, digits, expected) in [
        ("0", Fixed, Some(2), "0.00"),
        ("0", Exponent, None, "0e+00"),
        ("0.5", Fixed, Some(0), "0"),
        ("1.5", Fixed, Some(0), "2"),
        ("0.004", Fixed, Some(1), "0.0"),
        ("0.06", Fixed, Some(1), "0.1"),
        ("-99.96", Fixed, Some(1), "-100.0"),
        ("1234.5", Exponent, Some(2), "1.23e+03"),
        ("100000", General, None, "100000"),
        ("1000000", General, None, "1e+06"),
        ("0.0001", General, None, "0.0001"),
        ("0.00001234", General, Some(2), "1.2e-05"),
        ("1200", General, Some(10), "1200"),
        (".5p3", Fixed, None, "4"),
        ("-inf", General, None, "-Inf"),
    ] {
        assert_eq!(text.parse::<Number>().unwrap().format(notation, digits), expected, "{text}");
    }
}

#[test]
fn only_numbers_are_read() {
    for text in ["", ".", "1e", "0x10", "1_000", " 1", "--1", "1.2.3", "NaN", "1e99999"] {
        assert!(text.parse::<Number>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn at_53_bits_the_hardware_agrees(a in -1e30..1e30f64, b in 1e-9..1e9f64) {
        let (x, y) = (Number::from_f64(a)?, Number::from_f64(b)?);
        prop_assert_eq!(x.plus(&y)?.to_f64(), a + b);
        prop_assert_eq!(x.divided_by(&y)?.to_f64(), a / b);
        prop_assert_eq!(x.times(&y)?.to_f64(), a * b);
        prop_assert_eq!(y.to_string().parse::<f64>()?, b);
    }

    #[test]
    fn decimals_print_as_they_were_written(text in "-?(0|[1-9][0-9]{0,40})\\.[0-9]{0,40}[1-9]") {
        prop_assert_eq!(text.parse::<Number>()?.to_string(), text);
    }
}
