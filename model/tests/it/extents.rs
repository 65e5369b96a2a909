//! Sets of sizes.

use ukembed_model::{Bounds, Extent};

#[test]
fn extents_agree_with_counting() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut maybe = |high| rng.bool().then(|| rng.i64(1..high));
        let [a, b] =
            [(); 2].map(|()| Bounds { multiple: maybe(9), min: maybe(40), max: maybe(90) });
        let mut admitted = (1..400).filter(|size| a.admits(*size) && b.admits(*size));
        let both = Extent::from(a).meet(&b.into());
        let first_two = (admitted.next(), admitted.next());
        assert_eq!((both.smallest(), both.second_smallest()), first_two, "{a:?} {b:?}");
        let is_within = (1..400).all(|size| !a.admits(size) || b.admits(size));
        assert_eq!(Extent::from(a).is_within(&b.into()), is_within, "{a:?} {b:?}");
    }
}
