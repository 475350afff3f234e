//! Annotations as a SARIF 2.1.0 log.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Annotation, Annotations, Rule};
use crate::digest;
use crate::report::syntax::json;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(in crate::report) fn render(annotations: &Annotations, folder: &str) -> Result<String> {
    let (mut rules, mut results, mut notifications) = (BTreeSet::new(), Vec::new(), Vec::new());
    for annotation in &annotations.list {
        // Code scanning refuses a result that has no location.
        match annotation.location(folder) {
            Some((file, line)) => {
                rules.insert(annotation.rule);
                results.push(result(annotation, &file, line));
            }
            None => notifications.push(json!({
                "level": annotation.level.word("note"),
                "message": message(&annotation.message()),
            })),
        }
    }
    json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "utfallsrum",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules.into_iter().map(rule)),
            } },
            "invocations": [{
                "executionSuccessful": annotations.list.iter().all(|it| it.rule != Rule::RUN),
                "toolExecutionNotifications": notifications,
            }],
            "properties": { "verdict": annotations.verdict },
            "results": results,
        }],
    }))
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.title },
        "fullDescription": { "text": format!("{}. {}", rule.title, rule.help) },
        "help": { "text": rule.help },
    })
}

fn result(annotation: &Annotation, file: &str, line: u32) -> Value {
    let location = match file.starts_with('/') {
        true => json!({ "uri": format!("file://{}", percent_encoded(file)) }),
        false => json!({ "uri": percent_encoded(file), "uriBaseId": "%SRCROOT%" }),
    };
    json!({
        "ruleId": annotation.rule.id,
        "level": annotation.level.word("note"),
        "message": message(&annotation.message()),
        "locations": [{
            "physicalLocation": { "artifactLocation": location, "region": { "startLine": line } },
        }],
        "partialFingerprints": { "subject/v1": digest::of(&annotation.subject) },
    })
}

/// Even in plain text, SARIF reads `[a](b)` as a link and `{0}` as a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '[' | ']' | '\\' => escaped.push('\\'),
            '{' | '}' => escaped.push(c),
            _ => {}
        }
        escaped.push(c);
    }
    json!({ "text": escaped })
}

fn percent_encoded(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
