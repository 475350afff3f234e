//! Drives headless Chromium through the DevTools protocol, on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: [&str; 8] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// One page in the `chromium` on the path.
pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    /// All that the page has announced.
    events: Vec<Value>,
    _folder: TempDir,
}

impl Browser {
    pub fn open(html: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("report.html");
        std::fs::write(&page, html).unwrap();
        let mut child = Command::new("sh")
            // Chromium reads commands on descriptor 3 and answers on 4.
            .args(["-c", "exec chromium \"$@\" 3<&0 4>&1 >/dev/null 2>&1", "sh"])
            .args(FLAGS)
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .arg(format!(
                "--user-data-dir={}",
                folder.path().join("profile").display()
            ))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            replies: BufReader::new(child.stdout.take().unwrap()),
            child,
            session: None,
            events: Vec::new(),
            _folder: folder,
        };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = json!({ "targetId": target["targetId"], "flatten": true });
        browser.session =
            Some(browser.call("Target.attachToTarget", attached)["sessionId"].clone());
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1100);
        browser.events.clear();
        browser.call(
            "Page.navigate",
            json!({ "url": format!("file://{}", page.display()) }),
        );
        while browser.count("Page.loadEventFired") == 0 {
            let event = browser.receive();
            browser.events.push(event);
        }
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({ "id": 1, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{command}\0").unwrap();
        loop {
            let mut message = self.receive();
            assert!(message["error"].is_null(), "{method}: {message}");
            if message["id"] == 1 {
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.replies.read_until(0, &mut message).unwrap();
        assert_eq!(
            message.pop(),
            Some(0),
            "chromium is not installed, or it quit"
        );
        serde_json::from_slice(&message).unwrap()
    }

    /// How many events of a kind there have been.
    pub fn count(&self, method: &str) -> usize {
        self.events
            .iter()
            .filter(|event| event["method"] == method)
            .count()
    }

    pub fn resize(&mut self, width: u32) {
        let size =
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that matches and is shown.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let shown = format!(
            "[...document.querySelectorAll({selector:?})].filter(e => e.checkVisibility())"
        );
        serde_json::from_value(self.evaluate(&format!("{shown}.map(e => e.textContent.trim())")))
            .unwrap()
    }

    /// Presses `Tab`, `Enter`, `Escape`, `ArrowRight` or the key of a character.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "ArrowRight" => (39, ""),
            _ => (0, key),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({ "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|c| self.press(&c.to_string()));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It quits when its pipe closes, which waiting does first.
        let _ = self.child.wait();
    }
}
