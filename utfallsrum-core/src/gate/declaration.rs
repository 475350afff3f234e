//! The declaration that a gap offers to paste: an attribute for a test, and a first hit.

use std::fmt::Write;

use super::{Policy, Surface};

/// The most classes that it spells out.
const SKETCHED: usize = 8;

/// One line that declares a space for `item`, with as many classes as the policy asks for. Each `…`
/// is for the user to fill in.
pub(super) fn declaration(item: &Surface, policy: &Policy) -> String {
    let key = &item.key;
    let parameters = item.function.iter().flat_map(|it| &it.parameters);
    let parameters = Vec::from_iter(parameters.map(String::as_str)).join(", ");
    let (subject, hit) = match key.is_function() {
        true => {
            let path = path_in_its_crate(&key.id);
            // In the test, `self` would be a module's name.
            let arguments = match parameters.strip_prefix("self") {
                Some(rest) if rest.is_empty() || rest.starts_with(',') => format!("…{rest}"),
                _ => parameters.clone(),
            };
            let awaited = if is_async(item) { ".await" } else { "" };
            let hit = format!("{path}({arguments}){awaited} == …");
            match parameters.is_empty() {
                true => (format!("fn = {path}"), hit),
                false => (format!("fn = {path}({parameters})"), hit),
            }
        }
        false => (format!("surface = {:?}", key.short()), "…".to_owned()),
    };
    let classes = classes(policy);
    format!(
        "#[utfallsrum::outcome_space({subject}, classes({classes}))] \
         /* in the test below: utfallsrum::hit!(ok, {hit}); */"
    )
}

fn is_async(item: &Surface) -> bool {
    item.function.as_ref().is_some_and(|it| it.is_async)
}

fn classes(policy: &Policy) -> String {
    let mut classes = String::new();
    for n in 1..=policy.min_classes.clamp(1, SKETCHED) {
        let _ = match n {
            1 if policy.require_checked => write!(classes, "ok = … => …"),
            2 if policy.require_checked => write!(classes, ", bad = … => …"),
            _ if policy.require_checked => write!(classes, ", case_{n} = … => …"),
            1 => write!(classes, r#"ok = "valid input ⇒ …""#),
            2 => write!(classes, r#", bad = "bad input ⇒ …""#),
            _ => write!(classes, r#", case_{n} = "… ⇒ …""#),
        };
    }
    classes
}

/// Turns `demo::a::f` into `crate::a::f`. A qualified path cannot follow `crate::`, so
/// `demo::a::<T as Tr>::f` becomes `<T as Tr>::f`, to be pasted in the module `a`.
fn path_in_its_crate(id: &str) -> String {
    match (id.find("::<"), id.split_once("::")) {
        (Some(at), _) => id[at + 2..].to_owned(),
        (None, Some((_, path))) => format!("crate::{path}"),
        (None, None) => id.to_owned(),
    }
}
