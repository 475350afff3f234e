//! Drives headless Chromium through the DevTools protocol, on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--hide-scrollbars",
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
        browser.resize(1100, 800);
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
        let mut reply = self.try_call(method, params);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    fn try_call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({ "id": 1, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{command}\0").unwrap();
        loop {
            let message = self.receive();
            if message["id"] == 1 {
                return message;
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

    /// Does something that loads a page, and waits until the page shows.
    pub fn navigate(&mut self, script: &str, address_ends: &str) {
        self.evaluate(script);
        let has_arrived = format!(
            "location.href.endsWith({address_ends:?}) && document.readyState == 'complete'"
        );
        // A call that meets the moment of the change gets an error.
        while self.try_call("Runtime.evaluate", json!({ "expression": has_arrived }))["result"]["result"]
            ["value"]
            != true
        {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    /// Whether the top left corner of the first shown match can be seen without scrolling.
    pub fn is_in_view(&mut self, selector: &str) -> bool {
        self.evaluate(&format!(
            "{{ const it = [...document.querySelectorAll({selector:?})].find(e => e.checkVisibility());
               const box = it.getBoundingClientRect();
               it.contains(document.elementFromPoint(box.left + 5, box.top + 12)) }}"
        )) == true
    }

    /// Saves a picture in the folder that `SCREENSHOTS` names, if it is set.
    pub fn screenshot(&mut self, name: &str) {
        if let Some(folder) = std::env::var_os("SCREENSHOTS") {
            let picture = self.call("Page.captureScreenshot", json!({}));
            let path = std::path::Path::new(&folder).join(format!("{name}.png.base64"));
            std::fs::write(path, picture["data"].as_str().unwrap()).unwrap();
        }
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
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
