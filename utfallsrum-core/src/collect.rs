//! Collects iterators with plain loops. std's `collect` and `flatten` bring much specialised code for
//! each type of iterator, and every user compiles all of that, unoptimised.

/// Like `Vec::from_iter`.
pub fn vec_of<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
    }
    all
}

/// Like `flat_map` and then `collect`.
pub fn flat_vec_of<T, Part: IntoIterator>(
    items: impl IntoIterator<Item = T>,
    mut part: impl FnMut(T) -> Part,
) -> Vec<Part::Item> {
    let mut all = Vec::new();
    for item in items {
        for inner in part(item) {
            all.push(inner);
        }
    }
    all
}

/// Like `unzip`.
pub fn pair_of_vecs<A, B>(pairs: impl IntoIterator<Item = (A, B)>) -> (Vec<A>, Vec<B>) {
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for (first, second) in pairs {
        firsts.push(first);
        seconds.push(second);
    }
    (firsts, seconds)
}
