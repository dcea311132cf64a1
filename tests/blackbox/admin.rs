//! The admin app's side of the server.

use crate::harness::Site;

#[test]
fn the_admins_types_match_the_catalog() {
    let committed = include_str!("../../editor/src/data/tools.generated.ts");
    let current = Site::uninitialized().ok(&["types"]);
    assert!(committed.trim() == current.trim(), "The admin's types are stale. Run scripts/generate-types.");
}
