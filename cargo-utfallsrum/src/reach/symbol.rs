//! What the mangled name of a compiled function says about it.

/// Whether the function is a closure or an `async` body.
///
/// Instrumented code has symbols in the `v0` scheme, unless the user asks for the legacy one.
pub(super) fn is_closure(symbol: &str) -> bool {
    symbol.starts_with("_RNC") || symbol.contains("closure$u7d$$u7d$17h")
}

/// Whether the function is written in a doctest, whose crate rustdoc names `rust_out`. The compiler
/// places such code in the documented file, at lines where a function of the library may stand.
///
/// The first crate in a symbol (`Cs<hash>_<name>`) is the one that defines the function. The
/// exception is a trait's provided method (`Y`), whose symbol starts with the implementing type.
pub(super) fn is_doctest_code(symbol: &str) -> bool {
    symbol.split_once("Cs").is_some_and(|(kind, path)| {
        let first_crate = path.split_once('_').map_or("", |(_hash, name)| name);
        first_crate.starts_with("8rust_out") && !kind.contains('Y')
    })
}
