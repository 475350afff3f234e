use utfallsrum::{hit, outcome_space};

struct Version;

impl Version {
    fn to_string(&self) -> String {
        String::new()
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("1.0")
    }
}

#[outcome_space(fn = <Version as ToString>::to_string, classes(any = _ => ""))]
fn main() {
    hit!(any, Version.to_string());
}
