//! What the visual editor shows: a draft's nodes, and its HTML from the one renderer.

mod changes;
mod rendering;
mod tree;

pub use rendering::{Canvas, RenderCanvas, render, render_whole};
pub use tree::{ReadTree, Tree, TreeNode, tree};
