//! Reads the declarations of format 1, in which a class had only the text of its contract.

use serde::{Deserialize, Deserializer};

use crate::model::{ClassDeclaration, Declaration, Guard};
use crate::notation;

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredClass {
    Typed(ClassDeclaration),
    Text {
        name: String,
        contract: String,
        checked: bool,
        at_least: u64,
    },
}

/// Reads a declaration of any format.
pub(super) fn upgrade<'de, D: Deserializer<'de>>(input: D) -> Result<Box<Declaration>, D::Error> {
    let stored = Declaration::<StoredClass>::deserialize(input)?;
    let class = |class| match class {
        StoredClass::Typed(class) => class,
        StoredClass::Text {
            name,
            contract,
            checked,
            at_least,
        } => ClassDeclaration {
            at_least,
            ..ClassDeclaration::from_text(&name, &contract, checked, &stored.parameters)
        },
    };
    Ok(Box::new(Declaration {
        id: stored.id,
        subject: stored.subject,
        place: stored.place,
        classes: stored.classes.into_iter().map(class).collect(),
        parameters: stored.parameters,
        borders: stored.borders,
    }))
}

impl ClassDeclaration {
    /// A class as format 1 stored it. That format does not say which notation a contract is in, so
    /// this recovers only what reports need: whether the guard is `else`, and its condition.
    #[must_use]
    pub fn from_text(name: &str, contract: &str, checked: bool, parameters: &[String]) -> Self {
        let left = notation::parse(notation::sides(contract).0, parameters);
        let guard = match contract.split([' ', '=']).next() {
            _ if !checked => Guard::Words,
            Some("else") => Guard::Else,
            _ => Guard::Rust(left.ok().flatten().and_then(|left| left.guard)),
        };
        Self {
            guard,
            ..Self::described(name, contract)
        }
    }
}
