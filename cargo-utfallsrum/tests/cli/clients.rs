//! Other programs that tests start.

use std::path::Path;
use std::process::{Child, Command};

/// A script of `tests/clients`, not yet started.
pub fn python(script: &str) -> Command {
    let clients = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients");
    let mut python = Command::new("python3");
    python.arg(clients.join(script));
    python
}

/// A process that ends with its test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
