//! Functions that are written inside macros.

use rstest::rstest;

use super::{Scanned, assert_surfaces, manifest};

#[rstest]
#[case::cfg_if(
    "cfg_if::cfg_if! {
        if #[cfg(windows)] { fn a() {} }
        else if #[cfg(unix)] { mod m; }
        else { fn c() {} }
    }",
    &["demo::a (not built)", "demo::m::f", "demo::c (not built)"]
)]
#[case::cfg_select(
    "cfg_select! { feature = \"off\" => { fn a() {} } _ => { fn b() {} } }",
    &["demo::a (feature)", "demo::b"]
)]
#[case::items_in_the_input(
    "wrap! { pub fn a() {} mod m; impl S { fn b() {} } } impl S { wrap! { fn c(&self) {} } }",
    &["demo::a", "demo::m::f", "demo::S::b", "demo::S::c"]
)]
#[case::input_that_is_not_rust(
    "lazy_static! { static ref X: u8 = { fn a() -> u8 { 1 } a() }; }
     thing! { @kind => impl PinnedDrop for S { fn drop(this: Pin<&mut Self>) {} } }
     proptest! { #[test] fn t(x in 0..9) {} }",
    &["demo::a", "demo::<S as PinnedDrop>::drop"]
)]
#[case::a_macro_that_adds_a_cfg(
    "macro_rules! cfg_off { ($($item:item)*) => { $( #[cfg(feature = \"off\")] $item )* } }
     cfg_off! { fn a() {} mod m; }",
    &["demo::a (feature)", "demo::m::f (feature)"]
)]
#[case::a_macro_that_only_tests_replace(
    "#[cfg(test)] macro_rules! wrap { () => {} } #[cfg(not(test))] use other::wrap;
     wrap! { fn a() {} }",
    &["demo::a"]
)]
#[case::quoted_code(
    "fn a() { quote! { fn b() {} }; println!(\"{}\", stringify!(fn c() {})); }",
    &["demo::a"]
)]
#[case::macro_bodies(
    "macro_rules! numbers { ($($ty:ty),*) => {$(
        impl<T> From<$ty> for Big<T> where T: Sized { #[inline] fn from(x: $ty) -> Self { todo!() } }
        #[cfg(windows)] impl Wide for $ty { fn wide() {} }
     )*} }
     macro_rules! getter { ($name:ident) => { pub fn $name(&self) -> impl Fn() -> u8 { || 1 } } }
     numbers!(u8, u16); impl S { getter!(a); getter!(b); }",
    &[
        "demo::numbers!::<Big<T> as From<$ty>>::from",
        "demo::numbers!::<$ty as Wide>::wide (not built)",
        "demo::getter!::$name",
    ]
)]
#[case::a_body_is_built_where_its_macro_is_used(
    "macro_rules! inner { () => { fn a() {} } } macro_rules! outer { () => { inner!(); } }
     #[cfg(feature = \"off\")] outer!();
     macro_rules! for_tests { ($n:ident) => { fn $n() {} } } #[cfg(test)] mod tests { for_tests!(x); }
     macro_rules! case { ($n:ident) => { #[test] fn $n() {} } } case!(y);
     #[macro_export] macro_rules! for_users { () => { fn b() {} } }",
    &["demo::inner!::a (feature)", "demo::for_users!::b"]
)]
#[case::a_macro_that_is_handed_to_another(
    "macro_rules! make { () => { fn a() {} } } macro_rules! with { ($m:ident) => { $m!(); } }
     with!(make); #[cfg(test)] mod tests { make!(); }",
    &["demo::make!::a"]
)]
#[case::modules_by_name(
    "macro_rules! modules { ($($name:ident),*) => { $(pub mod $name;)* } } modules!(m);",
    &["demo::m::f"]
)]
#[case::modules_in_a_body(
    "macro_rules! root { () => { #[cfg(windows)] mod m; } } root!();",
    &["demo::m::f (not built)"]
)]
#[case::modules_in_a_body_that_is_not_built(
    "#[cfg(windows)] macro_rules! root { () => { mod m; } }
     #[cfg(unix)] macro_rules! root { () => {} } root!();",
    &["demo::m::f (not built)"]
)]
#[case::includes(
    "include!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/src/\", \"m.rs\"));
     include!(concat!(env!(\"OUT_DIR\"), \"/generated.rs\"));
     const TABLE: [u8; 2] = include!(\"table.in\");",
    &["demo::f"]
)]
fn functions_in_macros(#[case] source: &str, #[case] expected: &[&str]) {
    let files = [
        ("Cargo.toml", &*manifest("2024", "")),
        ("src/lib.rs", source),
        ("src/m.rs", "fn f() {}"),
        ("src/table.in", "[1, 2]"),
    ];
    assert_surfaces(&files, expected);
}

#[rstest]
#[case(
    "\ninclude!(env!(\"CODE\"));",
    "src/lib.rs:2: the path of this `include!` is computed"
)]
#[case(
    "macro_rules! job { ($n:ident, $b:block, $c:block) => {\nfn $n() $b } } job!(a, {}, {});",
    "src/lib.rs:2: this macro makes functions out of blocks"
)]
fn what_cannot_be_listed_gets_a_note(#[case] source: &str, #[case] expected: &str) {
    let notes = Scanned::new(&[("src/lib.rs", source)]).inventory().notes;
    assert!(
        matches!(&notes[..], [only] if only.starts_with(expected)),
        "{notes:?}"
    );
}
