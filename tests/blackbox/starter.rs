//! The site that a new owner starts with.

use serde_json::json;

use crate::harness::{EMAIL, Site, assert_contains};

#[tokio::test]
async fn init_publishes_a_whole_site_in_one_event() {
    let site = Site::uninitialized();
    site.ok(&["init", "--email", EMAIL, "--name", "Tea <&> Co"]);
    assert_eq!(site.events(&[]).len(), 2);
    let server = site.serve();

    let (mut queue, mut visited) = (vec!["/".to_owned()], Vec::new());
    while let Some(path) = queue.pop() {
        if path.starts_with("/admin") || visited.contains(&path) {
            continue;
        }
        let reply = server.get(&path).await;
        assert_eq!(reply.status, 200, "{path}");
        if reply.header("content-type").starts_with("text/html") {
            assert_contains(reply.text(), "Tea &lt;&amp;&gt; Co");
            assert_eq!(reply.text().matches("<h1").count(), 1, "{path}");
        }
        let links = reply.text().split(" href=\"").skip(1).filter_map(|rest| rest.split('"').next());
        let links: Vec<&str> = links.map(|link| link.trim_start_matches(&server.url)).collect();
        assert!(links.iter().all(|link| !link.contains("//")), "{path} leaves the site: {links:?}");
        queue.extend(links.into_iter().filter(|link| link.starts_with('/')).map(str::to_owned));
        visited.push(path);
    }

    assert!(["/about", "/blog", "/contact"].iter().all(|page| visited.iter().any(|path| path == page)));
    assert_eq!(visited.iter().filter(|path| path.starts_with("/blog/") && !path.contains('.')).count(), 3);
    assert_contains(server.get("/").await.text(), "<title>Tea &lt;&amp;&gt; Co</title>");
    assert_contains(server.get("/blog/work-with-an-agent").await.text(), "<title>Work with an agent · Tea");
    let missing = server.get("/nowhere").await;
    assert_eq!(missing.status, 404);
    assert_contains(missing.text(), "Go to the home page");
    assert_eq!(site.call("site_check", json!({}))["problems"], json!([]));
    assert_eq!(site.call("site_publish", json!({ "all": true }))["publishedCount"], 0);
}
