/// Declares functions, and a table of them, from their docs and Rust signatures.
///
/// ```ignore
/// functions! {
///     pub(super) static FUNCTIONS for Context<'_>;
///
///     /// Tells whether `text` begins with `prefix`.
///     fn startswith(text: &str, prefix: &str) -> bool {
///         text.starts_with(prefix)
///     }
///
///     /// Reads a variable of the environment.
///     #[effect(Reads)]
///     fn get_env(&context, name: &str, #[accepts(Null, Marked)] default: Option<&Value>) -> Result<Value> {
///         ...
///     }
/// }
/// ```
///
/// - The table is a `&[Function<fn(&Context<'_>, &[Value]) -> Result<Value>>]`. A function that wants the context
///   takes `&name` first, as a method takes `&self`.
/// - A parameter's type is an [`Argument`](crate::function::Argument), and the result's an
///   [`Output`](crate::function::Output).
/// - `#[effect]` names an [`Effect`](crate::function::Effect), by default `Pure`, and `#[accepts]` some of
///   [`Accepts`](crate::function::Accepts).
/// - Each is also a private Rust function, which the others in its module can call.
#[macro_export]
macro_rules! functions {
    (
        $visibility:vis static $table:ident for $context:ty;
        $(
            $(#[doc = $doc:literal])+
            $(#[effect($effect:ident)])?
            fn $name:ident(
                $(&$given:ident $(,)?)?
                $($(#[accepts($($accepts:ident),+)])? $parameter:ident: $type:ty),* $(,)?
            ) -> $output:ty $body:block
        )+
    ) => {
        $(fn $name($($given: &$context,)? $($parameter: $type),*) -> $output $body)+

        $visibility static $table: &[$crate::function::Function<
            fn(&$context, &[$crate::function::Value]) -> $crate::function::Result<$crate::function::Value>,
        >] = &[$($crate::function::Function {
            signature: $crate::function::Signature {
                name: $crate::function::Signature::unraw(stringify!($name)),
                doc_lines: &[$($doc),+],
                parameters: &[$($crate::function::Parameter {
                    name: stringify!($parameter),
                    ty: <$type as $crate::function::Argument>::ty,
                    arity: <$type as $crate::function::Argument>::ARITY,
                    accepts: &[$($($crate::function::Accepts::$accepts),+)?],
                }),*],
                returns: <$output as $crate::function::Output>::ty,
                effect: [$($crate::function::Effect::$effect,)? $crate::function::Effect::Pure][0],
            },
            body: |_context, _args| {
                let mut _index = 0;
                $(let $given = _context;)?
                $(
                    let $parameter = <$type as $crate::function::Argument>::take(_args, _index)?;
                    _index += 1;
                )*
                $crate::function::Output::into_value(self::$name($($given,)? $($parameter),*))
            },
        }),+];
    };
}
