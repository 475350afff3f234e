//! Errors whose text is safe to print.

use std::error::Error as StdError;

use iceberg::ErrorKind;

use crate::Location;
use crate::environment::{SECRET_VARIABLES, variable};

/// The longest cause shown, in characters.
const LONGEST_CAUSE: usize = 1000;

/// A warehouse could not be read or written. No credential is part of it.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} the warehouse at {location}: {cause}")]
pub struct Error {
    action: &'static str,
    location: String,
    cause: String,
}

impl Error {
    pub(crate) fn new(action: &'static str, location: &Location, error: &iceberg::Error) -> Self {
        let mut cause = describe(error);
        for secret in SECRET_VARIABLES.into_iter().filter_map(variable) {
            cause = cause.replace(&secret, "[hidden]");
        }
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        Self {
            action,
            location: location.to_string(),
            cause: cause.chars().take(LONGEST_CAUSE).map(printable).collect(),
        }
    }
}

/// A failure of ours, as the error type that the Iceberg calls around it use.
pub(crate) fn failure(message: impl Into<String>) -> iceberg::Error {
    iceberg::Error::new(ErrorKind::Unexpected, message)
}

/// Names the step that failed.
pub(crate) trait Context<T> {
    fn context(self, step: impl Into<String>) -> iceberg::Result<T>;
}

impl<T, E: StdError + Send + Sync + 'static> Context<T> for Result<T, E> {
    fn context(self, step: impl Into<String>) -> iceberg::Result<T> {
        self.map_err(|error| failure(step).with_source(error))
    }
}

/// The chain of causes, each said once.
fn describe(error: &iceberg::Error) -> String {
    let mut causes: Vec<String> = Vec::new();
    for error in std::iter::successors(Some(error as &dyn StdError), |&error| error.source()) {
        let cause = match error.downcast_ref::<iceberg::Error>() {
            Some(error) => refusal(error).unwrap_or_else(|| error.message().to_owned()),
            None => error.to_string(),
        };
        if !causes.last().is_some_and(|last| last.contains(&cause)) {
            causes.push(cause);
        }
    }
    causes.join(": ")
}

/// The HTTP status and the message with which a catalog refused a request.
///
/// Iceberg keeps both in the error's private context, which only `Display` shows, and the REST
/// client has no hook for responses. So this parses the displayed text. That text cannot be shown
/// whole, since the response in it may hold credentials for storage. If Iceberg changes the
/// layout, the subcommand's test `credentials_are_sent_and_never_printed` fails.
fn refusal(error: &iceberg::Error) -> Option<String> {
    let text = error.to_string();
    let (_, response) = text.split_once("context: { status: ")?;
    let (status, rest) = response.split_once(", headers: ")?;
    let message = rest.split_once(", json: ").and_then(|(_, body)| {
        let mut values = serde_json::Deserializer::from_str(body).into_iter::<serde_json::Value>();
        let body = values.next()?.ok()?;
        Some(format!(": {}", body["error"]["message"].as_str()?))
    });
    let message = message.unwrap_or_default();
    Some(format!("the catalog answered {status}{message}"))
}
