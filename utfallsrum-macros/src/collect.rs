//! Collects an iterator with a plain loop. std's `collect` brings much specialised code for each type of
//! iterator, and every user compiles all of that, unoptimised.

pub(crate) fn vec_of<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
    }
    all
}
