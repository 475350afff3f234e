//! Finds the name that a slip of the pen meant.

use utfallsrum_core::collect::vec_of;

/// The one of `names` that is nearest to `written`, if any is near.
pub(crate) fn nearest<'a>(written: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (distance, name) = names.map(|name| (distance(written, name), name)).min()?;
    (distance <= written.len().div_ceil(3)).then_some(name)
}

/// The edit distance between two names, where swapping two adjacent letters is one edit.
fn distance(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|name| vec_of(name.to_lowercase().chars().take(100)));
    let mut edits = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            edits[i][j] = if i == 0 || j == 0 {
                i + j
            } else if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                edits[i - 2][j - 2] + usize::from(a[i - 1] != b[j - 1])
            } else {
                let replaced = edits[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
                replaced.min(edits[i - 1][j] + 1).min(edits[i][j - 1] + 1)
            };
        }
    }
    edits[a.len()][b.len()]
}
