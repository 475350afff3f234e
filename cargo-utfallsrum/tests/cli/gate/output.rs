//! `--output` replaces its file in one step.

use std::fs::{self, File};
use std::io::read_to_string;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{demo, gate};

#[test]
fn a_reader_of_the_old_report_sees_it_whole() {
    let (project, folder) = (demo(), tempfile::tempdir().unwrap());
    let (path, link) = (folder.path().join("gate.txt"), folder.path().join("link"));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    let reader = File::open(&path).unwrap();

    gate(&project, &["run", "--output", link.to_str().unwrap()]).exits(1);
    assert_eq!(read_to_string(reader).unwrap(), "old");
    assert!(fs::read_to_string(&path).unwrap().contains("never ran"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    gate(&project, &["run", "--output=/dev/stdout"])
        .exits(1)
        .prints("never ran");
}
