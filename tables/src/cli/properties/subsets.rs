//! A table built for a list serves each listed processor just as the full table does.

use super::*;
use std::collections::BTreeSet;
use ukembed_catalog::cli::Resolution;

#[test]
fn a_listed_processor_gets_what_the_full_table_gives_it() {
    let sdks = Sdks::parse(&["rocm=6.3".into()]).unwrap();
    let (mut catalogs, mut smaller, mut switched) = (0, 0, 0);
    for seed in 0..1500 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let Some(catalog) = random_catalog(rng) else { continue };
        let everything = catalog.select(TargetList::All);
        let Ok(preference) = Preference::new(&everything, &sdks) else { continue };
        let listed: Vec<_> = PROCESSORS.into_iter().filter(|_| rng.u8(..3) == 0).collect();
        let target = |name: &&str| catalog.manifest.targets.find(name).unwrap();
        let subset = catalog.select(TargetList::Only(listed.iter().map(target).collect()));
        let (full, built) = (
            table(&everything, &preference),
            table(&subset, &Preference::new(&subset, &sdks).unwrap()),
        );

        let mut used = BTreeSet::new();
        for (processor, off) in listed.iter().flat_map(|p| (0..16).map(move |off| (p, off))) {
            let off: Vec<_> = (0..4).filter(|i| off >> i & 1 == 1).map(|i| COMPONENTS[i]).collect();
            let off = off.join(",");
            let case = format!("seed {seed}, {processor}, without [{off}]");
            let [whole, part] =
                [full, built].map(|table| table.device_with(processor, &off).unwrap());
            let paths: Vec<_> = part.iter().map(File::path).collect();
            assert_eq!(paths, whole.iter().map(File::path).collect::<Vec<_>>(), "{case}");
            assert!(part.components().eq(whole.components()), "{case}");
            for name in
                catalog.files.iter().flat_map(|file| [&file.role, file.source.name(), file.path()])
            {
                assert_eq!(
                    part.get(name).map(File::path).ok(),
                    whole.get(name).map(File::path).ok(),
                    "{case}"
                );
            }
            // `ukembed resolve` works from the catalog, with no table.
            let resolved = Resolution::new(&subset, &preference, target(processor), &off);
            assert_eq!(
                paths,
                resolved.files().map(|id| catalog.files[id].path()).collect::<Vec<_>>(),
                "{case}"
            );
            switched += usize::from(
                !paths.iter().copied().eq(full
                    .device_with(processor, "")
                    .unwrap()
                    .iter()
                    .map(File::path)),
            );
            used.extend(paths);
        }
        if !listed.is_empty() {
            assert!(
                built.iter().map(File::path).eq(used),
                "seed {seed}: the table holds a file that nobody gets"
            );
        }
        catalogs += 1;
        smaller += usize::from(built.len() < full.len());
    }
    assert!(
        catalogs > 400 && smaller > 300 && switched > 3000,
        "{catalogs} {smaller} {switched}: too few cases of interest"
    );
}
