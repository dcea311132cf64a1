//! CSS: whatever is taken is stable when it is applied again, and when it is read and written back.

use serde_json::json;

use super::{Mutator, assert_many_were_taken, attempt};
use crate::harness::TestSite;

const CASES: u64 = 200;

#[tokio::test]
async fn css() {
    let samples = [
        "@import url(a.css) layer(x); @layer a, b; :root{--a:{b:c};--e:;} p{margin:0;margin-top:1px!important} p{top:0}",
        "@media (min-width:768px){.a:not(.b)>c{color:red; a:hover{top:0} &.d{@media print{left:0}}}} /* note */",
        "@font-face{font-family:'A\\'';src:url(\"/a.woff2\")} @keyframes k{from{top:0}50.5%{top:1px}} .\\31 0::after{content:'</style>'}",
    ];
    let pieces =
        "{¦}¦;¦:¦(¦)¦[¦]¦/*¦*/¦url(¦@media ¦@import ¦@charset ¦@namespace ¦!important¦<!--¦-->¦--x:¦&¦,¦var(--¦\\\n";
    let (site, mut taken) = (TestSite::new().await, 0);
    let owner = site.owner();
    let replace = |css: &serde_json::Value| json!({ "css": css, "operation": "replace-all" });
    for css in Mutator::new(samples, pieces).texts(CASES) {
        if attempt(&owner, "site_apply_css", replace(&json!(css))).await.is_none() {
            continue;
        }
        taken += 1;
        let read = owner.ok("site_read_styles", json!({})).await["css"].take();
        if read != "" {
            let written_back = attempt(&owner, "site_apply_css", replace(&read)).await;
            assert_eq!(
                written_back.map(|result| result["changed"].clone()),
                Some(json!(false)),
                "{css:?} reads as {read}"
            );
        }
        let again = attempt(&owner, "site_apply_css", json!({ "css": css })).await;
        assert!(again.is_none_or(|result| result["changed"] == false), "{css:?} changed itself");
        attempt(&owner, "site_read_styles", json!({ "format": "summary" })).await;
        owner.ok("site_list_breakpoints", json!({})).await;
    }
    assert_many_were_taken(taken, CASES);
    site.finish().await;
}
