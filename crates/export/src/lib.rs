//! The graph of units, written for other programs. Knows units only by their names, and opens no file.

pub mod ci;
pub mod dag;

use graph::Graph;

pub struct Units {
    /// Relative paths, sorted.
    pub names: Vec<String>,
    /// By places in `names`.
    pub graph: Graph,
}
