use std::collections::HashMap;

use crate::commands::listing::Listing;
use crate::commands::outline::{Outline, ROOT};

impl Outline {
    pub(super) fn of_directories(listing: &Listing) -> Self {
        let (mut tree, mut known) = (Self::new(".".to_owned()), HashMap::new());
        for &node in &listing.nodes {
            let path = listing.path(node);
            let (mut names, mut parent) = (path.split('/').filter(|name| *name != ".").peekable(), ROOT);
            while let Some(name) = names.next() {
                let label = if names.peek().is_none() {
                    listing.paint(listing.discovery[node].kind, name)
                } else {
                    name.to_owned()
                };
                parent = *known.entry((parent, name.to_owned())).or_insert_with(|| tree.add(parent, label));
            }
        }
        tree
    }

    /// A unit stands under each that it waits for. Its own dependents stand under only the last of those places, so
    /// that the tree is no larger than the graph.
    pub(super) fn of_dependents(listing: &Listing) -> Self {
        let (mut tree, waits_for) = (Self::new(".".to_owned()), listing.waits_for());
        let mut last_places = Vec::new();
        for (place, &node) in listing.nodes.iter().enumerate() {
            let mut awaited: Vec<usize> =
                waits_for.dependencies(place).iter().copied().filter(|&other| other < place).collect();
            awaited.sort_by_cached_key(|&other| listing.path(listing.nodes[other]));
            let parents = awaited.iter().map(|&other| last_places[other]).chain(awaited.is_empty().then_some(ROOT));
            let last = parents.fold(ROOT, |_, parent| tree.add(parent, listing.painted(node)));
            last_places.push(last);
        }
        // Small trees come first, where the large ones do not hide them.
        let mut sizes = vec![1; tree.0.len()];
        for (index, (_, children)) in tree.0.iter().enumerate().rev() {
            sizes[index] += children.iter().map(|&child| sizes[child]).sum::<usize>();
        }
        tree.0[ROOT].1.sort_by_key(|&root| sizes[root]);
        tree
    }
}
