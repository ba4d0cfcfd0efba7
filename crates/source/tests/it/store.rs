use std::time::Duration;

use crate::world::World;

#[test]
fn stores_share_a_directory_and_do_without_one() {
    let world = World::with_repository();
    std::thread::scope(|scope| {
        for dir in ["cache", "cache", "cache", "origin/file/no-directory"] {
            scope.spawn(|| assert_eq!(world.read_from(&world.store_in(dir), "git::./origin?ref=v1"), "one"));
        }
    });
}

#[test]
fn pruning_takes_what_is_idle_or_unfinished_and_never_a_state() {
    let world = World::with_repository();
    world.shell("cd origin; git checkout -qb other; echo three >file; git commit -qam 3");
    let texts = || world.shell("cat cache/git-v1/*/*/file | sort | xargs");
    for name in ["v1", "main", "other"] {
        world.read(&format!("git::./origin?ref={name}"));
    }
    world.shell(
        r#"mkdir cache/mine; cd cache/git-v1/*; mkdir .tmpLeft
           touch "$(git -C ~/origin rev-parse other)/terraform.tfstate"; touch -t 200101010000 * ../../mine"#,
    );
    world.read("git::./origin?ref=v1");
    let pruned = world.store().prune(Duration::from_hours(1)).unwrap();
    assert_eq!((pruned.entries, pruned.with_state.len(), texts().as_str()), (2, 1, "one three"));
    world.store().prune(Duration::ZERO).unwrap();
    assert_eq!((texts().as_str(), world.shell("ls -d cache/mine").as_str()), ("three", "cache/mine"));
    assert_eq!(world.read("git::./origin?ref=main"), "two");
}

#[test]
fn a_store_in_use_is_not_pruned() {
    let world = World::with_repository();
    let store = world.store();
    world.read_from(&store, "git::./origin");
    assert_eq!(world.store().prune(Duration::ZERO).err().unwrap().to_string(), "another process is using it");
}
