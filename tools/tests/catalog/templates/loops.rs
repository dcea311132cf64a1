//! Loops, conditions and numbered pages, and when they are rendered again.

use std::sync::Arc;

use daybook_domain::{SiteUrl, Version};
use daybook_projections::{entries::Entries, routes};
use serde_json::json;

use super::Studio;
use crate::harness::URL;

/// Notes `N1` to `N5`, ranked by their numbers. The odd ones have the tag `Odd`.
async fn five_notes() -> Studio {
    let studio = Studio::new().await;
    for rank in 1..=5 {
        let tags = if rank % 2 == 1 { vec!["Odd", "All"] } else { vec!["All"] };
        studio.note(json!({ "title": format!("N{rank}"), "rank": rank, "tags": tags })).await;
    }
    studio
}

#[tokio::test]
async fn a_loop_filters_sorts_skips_and_limits() {
    let studio = five_notes().await;
    let cases = [
        (r#"sort="-rank" offset="1" limit="2""#, "N4 N3 "),
        (r#"sort="rank" where="tags contains 'odd' and rank > 1""#, "N3 N5 "),
        (r#"sort="rank" where="title in ['N2', 'this and that']""#, "N2 "),
        (r#"where="rank > 9""#, "None"),
    ];
    for (settings, expected) in cases {
        let html = format!(
            r#"<template each="notes" {settings}>{{{{ entry.title }}}} </template><template else>None</template>"#
        );
        assert_eq!(studio.shown(&html).await, expected, "{settings}");
    }
}

#[tokio::test]
async fn loops_nest_and_go_over_tags_and_relations() {
    let studio = five_notes().await;
    let tags = r#"<template each="notes.tags" as="topic">{{ topic.name }} {{ topic.url }} {{ topic.count }}:<template each="notes" where="tags contains topic" sort="rank" limit="2">{{ loop.index }}={{ entry.title }}</template>;</template>"#;
    assert_eq!(studio.shown(tags).await, "All /topics/all 5:1=N12=N2;Odd /topics/odd 3:1=N12=N3;");

    let see = json!([{ "name": "see", "type": "relation", "target": "notes", "many": true }]);
    studio.ok("content_set_collection", json!({ "slug": "notes", "fields": see })).await;
    let draft =
        studio.ok("content_create_document", json!({ "collection": "notes", "fields": { "title": "MARKER" } })).await;
    let live = studio.note(json!({ "title": "Live" })).await;
    studio.note(json!({ "title": "Hub", "tags": ["C++"], "see": [draft["documentId"], live] })).await;
    let html =
        r#"<template each="entry.see">{{ item.url }}</template> <template each="entry.tags">{{ item.url }}</template>"#;
    studio.template("note", "entries:notes", html).await;
    studio.publish().await;
    assert_eq!(studio.body("/notes/hub"), "/notes/live /topics/c-plus-plus");
}

#[tokio::test]
async fn conditions_chain_and_work_in_tables() {
    let studio = five_notes().await;
    let html = r#"<table><tbody><template each="notes" sort="rank" limit="3"><tr><template if="entry.rank == 1"><td>one</td></template> <template else if="entry.rank == 2"><td>two</td></template><template else><td>many</td></template></tr></template></tbody></table><template id="plain"><p>kept</p></template>"#;
    assert_eq!(
        studio.shown(html).await,
        r#"<table><tbody><tr><td>one</td> </tr><tr> <td>two</td></tr><tr> <td>many</td></tr></tbody></table><template id="plain"><p>kept</p></template>"#
    );
}

#[tokio::test]
async fn numbered_pages_have_addresses_of_their_own() {
    let studio = five_notes().await;
    let html = r#"{{ pagination.page }}/{{ pagination.pageCount }} <template each="notes" sort="rank" limit="2" paginate>{{ entry.title }} </template>[{{ pagination.previous }}|{{ pagination.next }}]"#;
    studio.page("notes", html).await;
    studio.add("hidden", "", json!({})).await;
    studio.ok("site_update_page", json!({ "pageId": "hidden", "robots": "noindex" })).await;
    studio.publish().await;
    assert_eq!(studio.body("/notes"), "1/3 N1 N2 [|/notes/page/2]");
    assert_eq!(studio.body("/notes/page/2"), "2/3 N3 N4 [/notes|/notes/page/3]");
    assert_eq!(studio.body("/notes/page/3"), "3/3 N5 [/notes/page/2|]");
    assert_eq!(studio.get("/notes/page/1").location.as_deref(), Some(&*format!("{URL}/notes")));
    for path in ["/notes/page/4", "/notes/page/0", "/notes/page/18446744073709551615", "/hidden/page/2"] {
        assert_eq!(studio.get(path).status, 404, "{path}");
    }

    let state = studio.site.catalog.log().state();
    let all = routes::all(&state.site, Version::Live, &Entries::default(), &SiteUrl::new(URL));
    let indexable: Vec<&str> =
        all.iter().filter(|address| address.is_indexable).map(|address| &*address.path).collect();
    assert_eq!(
        indexable.join(" "),
        "/notes /notes/page/2 /notes/page/3 /notes/n1 /notes/n2 /notes/n3 /notes/n4 /notes/n5 /topics/all /topics/odd"
    );
    assert!(all.iter().all(|address| studio.get(&address.path).status == 200));
}

#[tokio::test]
async fn a_publication_renders_again_only_what_it_changes() {
    let studio = five_notes().await;
    studio.page("index", r#"<template each="notes" sort="-rank" limit="2">{{ entry.title }} </template>"#).await;
    studio.page("about", "About").await;
    studio.publish().await;
    let paths = ["/", "/about", "/notes/n1", "/topics/odd"];
    let mut served = paths.map(|path| studio.get(path));
    let mut rendered_again = || {
        let before = std::mem::replace(&mut served, paths.map(|path| studio.get(path)));
        let changed = paths.iter().zip(before.iter().zip(&served)).filter(|(_, (old, new))| !Arc::ptr_eq(old, new));
        changed.map(|(path, _)| *path).collect::<Vec<_>>()
    };

    studio.note(json!({ "title": "Low", "rank": 0, "tags": ["Odd"] })).await;
    assert_eq!(rendered_again(), ["/topics/odd"]);
    let top = studio.note(json!({ "title": "Top", "rank": 9 })).await;
    assert_eq!((rendered_again(), studio.body("/")), (vec!["/"], "Top N5 ".to_owned()));
    studio.ok("content_delete_document", json!({ "documentId": top })).await;
    assert_eq!((rendered_again(), studio.body("/")), (vec!["/"], "N5 N4 ".to_owned()));
    studio.template("note", "entries:notes", "Own").await;
    studio.publish().await;
    assert_eq!(rendered_again(), ["/notes/n1"]);
    studio.template("layout", "everywhere", "<template outlet></template>").await;
    studio.publish().await;
    assert_eq!(rendered_again(), paths);
}

#[tokio::test]
async fn no_draft_shows_and_no_etag_moves() {
    let studio = five_notes().await;
    let layout = studio.template("layout", "everywhere", "<template outlet></template>").await;
    let card = studio.component("card", "{{ entry.title }}").await;
    studio.page("index", r#"<template each="notes"><template component="card"></template></template><template each="notes.tags">{{ item }}</template>"#).await;
    let edited = studio.note(json!({ "title": "Edited" })).await;
    studio.publish().await;
    let paths = ["/", "/notes/edited", "/topics/all", "/topics/marker", "/notes/marker"];
    let before = paths.map(|path| studio.get(path).etag.clone());

    let fields = json!({ "title": "MARKER", "body": "MARKER", "tags": ["MARKER", "All"] });
    studio.ok("content_create_document", json!({ "collection": "notes", "fields": fields })).await;
    studio.ok("content_set_document_fields", json!({ "documentId": edited, "fields": fields })).await;
    for shared in [layout, card] {
        studio.ok("site_insert_html", json!({ "parentId": shared["rootNodeId"], "html": "<p>MARKER</p>" })).await;
    }
    let studio = Studio { live: Default::default(), ..studio };
    assert_eq!(paths.map(|path| studio.get(path).etag.clone()), before);
}

#[tokio::test]
async fn a_loop_shows_every_value_or_its_page_says_why_not() {
    let studio = Studio::new().await;
    let arguments = json!({ "collection": "notes", "fields": {}, "status": "published" });
    for batch in 0..2 {
        let call = |number| {
            let mut arguments = arguments.clone();
            arguments["fields"]["title"] = format!("N{batch} {number}").into();
            json!({ "tool": "content_create_document", "arguments": arguments })
        };
        studio.ok("batch", json!({ "calls": Vec::from_iter((0..501).map(call)) })).await;
    }
    assert_eq!(studio.shown(r#"<template each="notes">x</template>"#).await.len(), 1_002);
    assert_eq!(studio.shown(r#"<template each="range(1500)">x</template>"#).await.len(), 1_500);
    studio.page("endless", r#"<template each="range(1000)"><template each="range(1000)"></template></template>"#).await;
    studio.publish().await;
    assert_eq!(studio.get("/endless").status, 500);
}

#[tokio::test]
async fn a_crowd_at_a_new_page_renders_it_once() {
    let studio = Studio::new().await;
    studio.page("index", r#"<template each="range(5000)"><p>{{ item }}</p></template>"#).await;
    studio.publish().await;
    assert!(studio.live.cached(&studio.site.catalog.log().state(), "/").is_none());
    let served = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| studio.get("/"))).map(|visit| visit.join().unwrap())
    });
    let cached = studio.live.cached(&studio.site.catalog.log().state(), "/").unwrap();
    assert!(served.iter().all(|page| Arc::ptr_eq(page, &cached)));
}
