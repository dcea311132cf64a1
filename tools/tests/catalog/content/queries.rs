use daybook_domain::{Code, content::address};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

struct Item {
    id: String,
    rank: Option<i64>,
    title: String,
    tags: Vec<&'static str>,
}

type Passes<'a> = &'a dyn Fn(&Item) -> bool;

async fn ids(client: &Client, mut arguments: Value) -> Vec<String> {
    let mut ids = Vec::new();
    loop {
        let page = client.ok("content_list_documents", arguments.clone()).await;
        ids.extend(page["documents"].as_array().unwrap().iter().map(|entry| text(&entry["id"])));
        if page["next"].is_null() {
            assert_eq!(page["total"], ids.len());
            return ids;
        }
        arguments["cursor"] = page["next"].clone();
    }
}

#[tokio::test]
async fn every_query_after_every_write_agrees_with_a_plain_filter_and_sort() {
    let site = TestSite::new().await;
    let owner = site.owner();
    owner.define("posts", json!([{ "name": "rank", "type": "number" }])).await;
    let (mut random, mut items) = (StdRng::seed_from_u64(4), Vec::<Item>::new());
    for step in 0..250 {
        let rank = random.random_bool(0.8).then(|| random.random_range(-15..15));
        let title = format!("{}{}", ["a", "B", "c"][random.random_range(0..3)], random.random_range(0..9));
        let tags: Vec<_> = ["x", "y"].into_iter().filter(|_| random.random_bool(0.4)).collect();
        let (fields, at) =
            (json!({ "rank": rank, "title": title, "tags": tags }), random.random_range(0..items.len().max(1)));
        match random.random_range(0..6) {
            0 if step > 0 && at > 0 => {
                drop(owner.ok("content_delete_document", json!({ "documentId": items.remove(at).id })).await)
            }
            1 | 2 if step > 0 => {
                owner.set_fields(&items[at].id, fields).await;
                items[at] = Item { id: items[at].id.clone(), rank, title, tags };
            }
            _ => items.push(Item { id: owner.create_entry("posts", fields).await, rank, title, tags }),
        }
        let n = random.random_range(-16..16);
        let filters: [(Value, Passes<'_>); 8] = [
            (json!({}), &|_| true),
            (json!({ "rank": { "gt": n, "lte": n + 9 } }), &|item| item.rank.is_some_and(|r| r > n && r <= n + 9)),
            (json!({ "rank": { "ne": n } }), &|item| item.rank != Some(n)),
            (json!({ "rank": [n, 3, null] }), &|item| [Some(n), Some(3), None].contains(&item.rank)),
            (json!({ "rank": { "lt": n }, "tags": "X" }), &|item| {
                item.rank.is_some_and(|r| r < n) && item.tags.contains(&"x")
            }),
            (json!({ "tags": null }), &|item| item.tags.is_empty()),
            (json!({ "tags": { "ne": "y" }, "rank": { "gte": n } }), &|item| {
                !item.tags.contains(&"y") && item.rank >= Some(n)
            }),
            (json!({ "title": { "contains": "b" } }), &|item| item.title.contains('B')),
        ];
        let (filter, passes) = &filters[step % filters.len()];
        let mut expected: Vec<&Item> = items.iter().filter(|item| passes(item)).collect();
        let sort = if random.random_bool(0.5) {
            expected.sort_by_key(|item| (item.title.to_lowercase(), std::cmp::Reverse(item.rank)));
            "title,-rank"
        } else {
            expected.sort_by_key(|item| item.rank.unwrap_or(i64::MAX));
            "rank"
        };
        let expected: Vec<&str> = expected.iter().map(|item| item.id.as_str()).collect();
        let mut query =
            json!({ "collection": "posts", "where": filter, "sort": sort, "limit": random.random_range(3..30) });
        assert_eq!(ids(&owner, query.clone()).await, expected, "step {step}: {query}");
        (query["offset"], query["limit"]) = (json!(2), json!(1));
        let third = owner.ok("content_list_documents", query).await;
        assert_eq!(third["documents"][0]["id"].as_str(), expected.get(2).copied());
    }
    assert_eq!(ids(&site.agent().await, json!({ "collection": "posts", "limit": 1000 })).await.len(), items.len());
    site.finish().await;
}

#[tokio::test]
async fn a_list_that_is_asked_for_over_and_over_stays_right_and_follows_writes() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let mut posts = Vec::new();
    for n in 0..60 {
        let (title, is_tea) = (format!("t{}", n * 7 % 10), n % 4 > 0);
        let fields = json!({ "title": title, "tags": [if is_tea { "tea" } else { "coffee" }] });
        posts.push((title, is_tea, owner.create_entry("posts", fields).await));
    }
    for _ in 0..2 {
        for (tag, sort) in [("tea", "title"), ("tea", "-title"), ("coffee", "title")] {
            let mut expected: Vec<_> = posts.iter().filter(|post| post.1 == (tag == "tea")).collect();
            expected.sort_by_key(|post| &post.0);
            if sort == "-title" {
                expected.reverse();
            }
            let expected: Vec<&str> = expected.iter().map(|post| post.2.as_str()).collect();
            let mut query = json!({ "collection": "posts", "where": { "tags": tag }, "sort": sort, "limit": 2 });
            for _ in 0..5 {
                assert_eq!(ids(&owner, query.clone()).await, expected, "{query}");
            }
            for offset in 0..expected.len() + 2 {
                query["offset"] = json!(offset);
                let page = owner.ok("content_list_documents", query.clone()).await;
                assert_eq!(page["documents"][0]["id"].as_str(), expected.get(offset).copied(), "{query}");
                assert_eq!(page["next"].is_string(), offset + 2 < expected.len(), "{query}");
            }
        }
        posts[1].0 = "a".into();
        owner.set_fields(&posts[1].2, json!({ "title": "a" })).await;
    }
    site.finish().await;
}

#[tokio::test]
async fn a_list_of_the_past_is_as_it_was_and_leaves_the_present_alone() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let mut posts = Vec::new();
    for title in ["a", "b", "c"] {
        posts.push(owner.create_entry("posts", json!({ "title": title, "tags": ["tea"] })).await);
    }
    let now = json!({ "collection": "posts", "where": { "tags": "tea" }, "sort": "title" });
    let mut then = now.clone();
    then["at"] = json!(site.last_effect());

    owner.set_fields(&posts[0], json!({ "title": "z" })).await;
    owner.ok("content_delete_document", json!({ "documentId": posts[1] })).await;
    let added = owner.create_entry("posts", json!({ "title": "d", "tags": ["tea"] })).await;
    let present = [posts[2].clone(), added, posts[0].clone()];
    assert_eq!(ids(&owner, now.clone()).await, present);
    assert_eq!(ids(&owner, then).await, posts);
    assert_eq!(ids(&owner, now).await, present);
    site.finish().await;
}

#[tokio::test]
async fn a_cursor_keeps_its_place_when_its_entry_is_deleted() {
    let mut site = TestSite::new().await;
    let owner = site.owner();
    for title in ["b", "d", "f"] {
        owner.create_entry("posts", json!({ "title": title, "body": format!("About {title}X") })).await;
    }
    let list = async |mut arguments: Value| {
        arguments["collection"] = json!("posts");
        owner.call("content_list_documents", arguments).await
    };
    let slugs = |page: Value| {
        page["documents"].as_array().unwrap().iter().map(|entry| text(&entry["slug"])).collect::<String>()
    };
    let next = list(json!({ "sort": "title", "limit": 2 })).await.unwrap()["next"].clone();
    owner.ok("content_delete_document", json!({ "documentId": "d" })).await;
    owner.create_entry("posts", json!({ "title": "a" })).await;
    owner.create_entry("posts", json!({ "title": "e" })).await;
    assert_eq!(slugs(list(json!({ "sort": "title", "cursor": next })).await.unwrap()), "ef");
    assert_eq!(slugs(list(json!({ "where": { "body": { "contains": "fx" } } })).await.unwrap()), "f");
    owner.set_status("b", "published").await;
    assert_eq!(slugs(list(json!({ "status": "published" })).await.unwrap()), "b");
    assert_eq!(slugs(list(json!({ "status": "draft" })).await.unwrap()), "eaf");
    assert_eq!(slugs(list(json!({ "at": 3 })).await.unwrap()), "db");

    for (bad, named) in [
        (json!({ "where": { "titel": "a" } }), "`titel`"),
        (json!({ "where": { "title": { "like": "a" } } }), "`like`"),
        (json!({ "where": { "publishedAt": { "gt": "soon" } } }), "`publishedAt`"),
        (json!({ "sort": "tags" }), "`tags`"),
        (json!({ "sort": "-title", "cursor": next }), "`cursor`"),
    ] {
        let refusal = list(bad).await.unwrap_err();
        assert!(refusal.code == Code::InvalidInput && refusal.message.contains(named), "{refusal}");
    }
    site.restart().await;
    let after_restart = json!({ "collection": "posts", "sort": "title", "cursor": next });
    assert_eq!(slugs(site.owner().ok("content_list_documents", after_restart).await), "ef");
    site.finish().await;
}

#[tokio::test]
async fn each_tag_has_a_page_that_lists_its_live_entries() {
    let site = TestSite::new().await;
    let owner = site.owner();
    for (tags, status) in [
        (json!(["Green Tea", "C++"]), "published"),
        (json!(["green tea", "C#"]), "published"),
        (json!(["MARKER"]), "draft"),
    ] {
        let post = json!({ "collection": "posts", "status": status, "fields": { "title": "T", "tags": tags } });
        owner.ok("content_create_document", post).await;
    }
    let state = now(&site);
    let page = address::tag_at(&state, Version::Live, "/blog/tag/green-tea").unwrap();
    assert_eq!(page.field.tag_path(None, "Green Tea").unwrap(), "/blog/tag/green-tea");
    assert_eq!(public(&site, "posts", &[("where[tags]", &page.slug)], &[]).unwrap().len(), 2);
    let tags =
        site.catalog.services().entries.tags(Scope::public(&state, Version::Live), &page.collection, "tags").unwrap();
    let tags: Vec<_> = tags.iter().map(|tag| (tag.slug.as_str(), tag.count)).collect();
    assert_eq!(tags, [("c-plus-plus", 1), ("c-sharp", 1), ("green-tea", 2)]);
    site.finish().await;
}
