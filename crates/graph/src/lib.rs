//! Order, cycles and reachability among nodes that are known only by their index.
//!
//! Nothing here recurses, so a chain of any length is safe, and no result depends on a hash order.

use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// Node `n` depends on each node in `edges[n]`.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    edges: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(edges: Vec<Vec<usize>>) -> Self {
        Self { edges }
    }

    pub fn len(&self) -> usize {
        self.edges.len()
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn dependencies(&self, node: usize) -> &[usize] {
        &self.edges[node]
    }

    /// The same nodes, each depending on its dependents.
    pub fn reversed(&self) -> Self {
        let mut edges = vec![Vec::new(); self.len()];
        for (node, dependencies) in self.edges.iter().enumerate() {
            for &dependency in dependencies {
                edges[dependency].push(node);
            }
        }
        Self { edges }
    }

    /// The longest chain of dependencies below each node. `None` for a node that is in a cycle or depends on one.
    pub fn depths(&self) -> Vec<Option<usize>> {
        let dependents = self.reversed();
        let mut waiting: Vec<usize> = self.edges.iter().map(Vec::len).collect();
        let mut depths = vec![None; self.len()];
        let mut ready: VecDeque<_> = (0..self.len()).filter(|&node| waiting[node] == 0).map(|node| (node, 0)).collect();
        while let Some((node, depth)) = ready.pop_front() {
            depths[node] = Some(depth);
            for &dependent in dependents.dependencies(node) {
                waiting[dependent] -= 1;
                if waiting[dependent] == 0 {
                    ready.push_back((dependent, depth + 1));
                }
            }
        }
        depths
    }

    /// Every node after its dependencies: by depth, then by index. Fails with the graph's [`cycles`](Self::cycles).
    pub fn order(&self) -> Result<Vec<usize>, Vec<Vec<usize>>> {
        let depths = self.depths();
        if depths.contains(&None) {
            return Err(self.cycles());
        }
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by_key(|&node| depths[node]);
        Ok(order)
    }

    /// One cycle for each knot of nodes that all reach each other: the shortest path from the knot's first node
    /// back to that node, which stands at both ends.
    pub fn cycles(&self) -> Vec<Vec<usize>> {
        let edges = self.edges.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
        let graph = DiGraph::<(), (), usize>::from_edges(edges);
        let mut cycles: Vec<_> = (kosaraju_scc(&graph).into_iter())
            .filter_map(|knot| self.cycle_within(knot.into_iter().map(NodeIndex::index).collect()))
            .collect();
        cycles.sort();
        cycles
    }

    fn cycle_within(&self, mut knot: Vec<usize>) -> Option<Vec<usize>> {
        knot.sort_unstable();
        let mut came_from = vec![None; knot.len()];
        let mut queue = VecDeque::from([0]);
        while came_from[0].is_none() {
            let member = queue.pop_front()?;
            for next in self.edges[knot[member]].iter().filter_map(|node| knot.binary_search(node).ok()) {
                if came_from[next].is_none() {
                    came_from[next] = Some(member);
                    queue.push_back(next);
                }
            }
        }
        let way_back = std::iter::successors(came_from[0], |&member| came_from[member].filter(|_| member != 0));
        let mut cycle: Vec<usize> = std::iter::once(0).chain(way_back).map(|member| knot[member]).collect();
        cycle.reverse();
        Some(cycle)
    }

    /// The nodes that `starts` reach in at least one step and at most `limit`, nearest first.
    pub fn reachable(&self, starts: impl IntoIterator<Item = usize>, limit: Option<usize>) -> Vec<usize> {
        let mut seen = vec![false; self.len()];
        let mut queue: VecDeque<_> = starts.into_iter().map(|node| (node, 0)).collect();
        let mut found = Vec::new();
        while let Some((node, steps)) = queue.pop_front().filter(|&(_, steps)| Some(steps) != limit) {
            for &next in &self.edges[node] {
                if !std::mem::replace(&mut seen[next], true) {
                    found.push(next);
                    queue.push_back((next, steps + 1));
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::Graph;

    #[test]
    fn orders_by_depth_then_index() {
        assert_eq!(Graph::new(vec![vec![2, 3], vec![], vec![3], vec![]]).order(), Ok(vec![1, 3, 2, 0]));
    }

    #[test]
    fn names_the_path_of_each_cycle() {
        let graph = Graph::new(vec![vec![1], vec![2], vec![3], vec![1], vec![4], vec![]]);
        assert_eq!(graph.order(), Err(vec![vec![1, 2, 3, 1], vec![4, 4]]));
        assert_eq!(graph.depths(), [None, None, None, None, None, Some(0)]);
    }

    #[test]
    fn reaches_as_far_as_allowed() {
        let graph = Graph::new(vec![vec![1], vec![2], vec![3], vec![]]);
        assert_eq!(graph.reachable([0], None), [1, 2, 3]);
        assert_eq!(graph.reachable([0], Some(2)), [1, 2]);
        assert_eq!(graph.reversed().reachable([2], None), [1, 0]);
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let length = 200_000;
        let ring = Graph::new((0..length).map(|node| vec![(node + 1) % length]).collect());
        assert_eq!(ring.cycles()[0].len(), length + 1);
    }
}
