//! What the visual editor shows: a draft's nodes, and its HTML from the one renderer.

mod tree;

pub use tree::{ReadTree, Tree, TreeNode, tree};
