use crate::world::World;

#[test]
fn refs_of_every_kind() {
    let world = World::with_repository();
    let first = world.shell("git -C origin rev-parse HEAD~");
    for (query, expected) in [
        ("ref=main&depth=1", "two"),
        (&format!("ref={}", &first[..8]), "one"),
        (&format!("ref={first}"), "one"),
        ("ref=v1", "one"),
        ("ref=origin/main", "two"),
        ("ref=main~1", "one"),
        ("", "two"),
        ("ref=v9", "the repository has no branch, tag or commit `v9`"),
        ("ref=abcdef12", "the repository has no branch, tag or commit `abcdef12`"),
        ("ref=--verbose", "the `ref` parameter is no name of a branch, tag or commit"),
        ("sshkey=!", "the `sshkey` parameter is not in base64"),
    ] {
        assert_eq!(world.read(&format!("git::./origin?{query}")), expected, "{query}");
    }
}

#[test]
fn a_branch_moves_between_runs_and_a_commit_needs_no_remote() {
    let world = World::with_repository();
    let store = world.store();
    assert_eq!(world.read_from(&store, "git::./origin?ref=main"), "two");
    let commit = world.shell("cd origin && echo three >file && git commit -qam 3 && git rev-parse HEAD");
    assert_eq!(world.read_from(&store, "git::./origin?ref=main"), "two");
    assert_eq!(world.read("git::./origin?ref=main"), "three");
    world.shell("rm -rf origin");
    assert_eq!(world.read(&format!("git::./origin?ref={commit}")), "three");
}

#[test]
fn a_tag_beats_a_branch_and_may_move() {
    let world = World::with_repository();
    world.shell("git -C origin branch v1 main");
    assert_eq!(
        ["main", "v1", "v1"].map(|name| world.read(&format!("git::./origin?ref={name}"))),
        ["two", "one", "one"]
    );
    world.shell("git -C origin tag -f v1 main");
    assert_eq!(world.read("git::./origin?ref=v1"), "two");
}

#[test]
fn submodules_are_fetched() {
    let world = World::with_repository();
    world.shell("git init -q outer && cd outer && git submodule -q add ../origin 'in  ner' && git commit -qm 1");
    assert_eq!(world.read("git::./outer//in  ner"), "two");
    assert_eq!(world.shell("find cache -name .git"), "");
}

/// The stand-in for ssh keeps the key that it is given, and runs the command on this machine.
#[test]
fn ssh_gets_the_key() {
    let world = World::with_repository().with("GIT_SSH_VARIANT", "simple").with("GIT_SSH_COMMAND", "sh ~/ssh");
    world.write("ssh", r#"cp "$2" ~/key; echo "$2" >~/key-path; echo "$3" >~/host; exec sh -c "$4""#);
    assert_eq!(world.read(&format!("git@127.0.0.1:{}/origin?ref=v1&sshkey=c2VjcmV0", world.dir())), "one");
    assert_eq!(world.shell(r#"cat key host; test ! -e "$(cat key-path)""#), "secretgit@127.0.0.1");
}

#[test]
fn mercurial_revisions() {
    let world = World::new().with("HGUSER", "t");
    let first = world.shell(
        "hg init origin; cd origin; echo one >file; hg commit -qAm 1; hg log -T '{node}'
         echo two >file; hg commit -m 2; hg branch -q side; echo three >file; hg commit -m 3",
    );
    assert_eq!(world.read("hg::./origin"), "two");
    assert_eq!(world.read("hg::./origin?rev=side"), "three");
    assert_eq!(world.read("hg::./origin?rev=nine"), "the repository has no branch, tag or commit `nine`");
    assert_eq!(world.read(&format!("hg::./origin?rev={first}")), "one");
    world.shell("rm -r origin");
    assert_eq!(world.read(&format!("hg::./origin?rev={first}")), "one");
}
