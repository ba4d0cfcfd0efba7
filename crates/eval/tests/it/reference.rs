use terrane_eval::function::reference;

terrane_eval::functions! {
    static FUNCTIONS for ();

    /// Doubles `text`.
    /// Really.
    fn twice(text: &str) -> String {
        text.repeat(2)
    }

    /// Always one.
    fn one() -> i64 {
        1
    }
}

#[test]
fn the_reference_comes_from_the_declarations() {
    let expected = "\
| Topic | Functions |
| --- | --- |
| Toys | [`one`](#one) [`twice`](#twice) |

## Toys

### one

`one() -> number`

Always one.

### twice

`twice(text: string) -> string`

Doubles `text`.
Really.
";
    assert_eq!(reference([("Toys", FUNCTIONS.iter().map(|function| &function.signature))]), expected);
}
