//! The plain loops that stand in for std's ways to collect.

use utfallsrum_core::collect::{flat_vec_of, pair_of_vecs, vec_of};

#[test]
fn each_keeps_the_order_of_its_items() {
    assert_eq!(vec_of([3, 1, 2]), [3, 1, 2]);
    assert_eq!(flat_vec_of([2, 0, 3], |end| 0..end), [0, 1, 0, 1, 2]);
    assert_eq!(
        pair_of_vecs([(2, 'b'), (1, 'a')]),
        (vec![2, 1], vec!['b', 'a'])
    );
}
