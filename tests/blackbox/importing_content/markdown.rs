use serde_json::{Value, json};

use super::{assert_redirects, entry};
use crate::{
    harness::{Site, assert_contains, text},
    importing::{Files, files, import, page, png, write},
};

fn with_image(mut all: Files, path: &str) -> Files {
    all.push((path.to_owned(), png()));
    all
}

/// With `IMAGE` in place of the address of the entry's featured image.
fn body(site: &Site, name: &str) -> String {
    let fields = entry(site, name)["fields"].take();
    text(&fields["body"])
        .replace(&format!("/media/{}/leaf.png", fields["featuredMedia"].as_str().unwrap_or_default()), "IMAGE")
}

#[tokio::test]
async fn a_hugo_site() {
    let first = "+++\ntitle = 'First'\ndate = 2024-02-01T09:00:00+01:00\naliases = ['/old']\nimages = ['leaf.png']\n[params]\nmood = 'calm'\n+++\n\
        ![leaf](leaf.png \"A leaf\")  *as*   written [set-up]({{< ref \"setup.md#top\" >}})\n\n`![](leaf.png)` {{< tweet 1 >}}\n\n[a]: ../../about.md\n";
    let source = with_image(
        files([
            ("hugo.toml", "[permalinks]\nposts = '/:year/:month/:slug/'\n[languages.de]"),
            ("content/posts/first/index.md", first),
            ("content/posts/first/index.de.md", "---\ntitle: Erster\n---\nHallo"),
            ("content/posts/wip.md", "---\nTitle: Soon\nDraft: true\n---\n"),
            ("content/docs/_index.md", "---\ntitle: Docs\n---\nAll about it"),
            ("content/docs/deep/setup.md", "{\"title\": \"Set-up\"}\nSteps"),
            ("content/inner/_index.md", "---\ncascade:\n  draft: true\n---\n"),
            ("content/inner/plan.md", "Secret"),
            ("content/about.md", "# About us\n\nHello"),
            ("layouts/index.html", "{{ .Content }}"),
        ]),
        "content/posts/first/leaf.png",
    );
    let site = Site::new();
    assert_contains(import(&site, &source, &["--publish"]), "`tweet` is not run");
    let expected = "![leaf](IMAGE \"A leaf\")  *as*   written [set-up](/docs/setup#top)\n\n`![](leaf.png)` {{< tweet 1 >}}\n\n[a]: /about";
    assert_eq!(body(&site, "first"), expected);
    assert_eq!(entry(&site, "first")["fields"]["mood"], "calm");
    assert_eq!(json!([entry(&site, "wip")["status"], entry(&site, "plan")["status"]]), json!(["draft", "draft"]));
    let server = site.serve();
    let public = server.get("/api/v1/content/posts/first").await.json();
    assert_eq!(json!([public["publishedAt"], public["fields"]["mood"]]), json!(["2024-02-01T08:00:00Z", null]));
    for (path, words) in [("/docs", "All about it"), ("/about", "<h1>About us</h1>"), ("/de/blog/first", "Hallo")] {
        assert_contains(page(&server, path).await, words);
    }
    for (from, to) in [("/2024/02/first", "/blog/first"), ("/old", "/blog/first"), ("/docs/deep/setup", "/docs/setup")]
    {
        assert_redirects(&server, from, to).await;
    }
    assert_eq!(import(&site, &source, &["--publish"])["runId"], Value::Null);
}

#[tokio::test]
async fn a_jekyll_site() {
    let first = "---\r\ntitle: No\r\ncategories: Tea news\r\nimage: /assets/leaf.png\r\n---\r\n<img src='{{ site.baseurl }}/assets/leaf.png'> [b]({% post_url 2024-03-01-second %})\r\n";
    let source = with_image(
        files([
            ("_config.yml", "title: Blog"),
            ("_posts/2024-02-01-first.md", first),
            ("_posts/2024-03-01-second.markdown", "---\npermalink: /two/\ndate: 2024-03-01 10:00:00 -0500\n---\n"),
            ("_posts/2024-03-02-held.md", "---\rpublished: false\r---\r"),
            ("_posts/2099-01-01-later.md", "---\n---\n"),
            ("_drafts/idea.md", "Idea"),
            ("README.md", "About the repository"),
            ("index.html", "---\n---\n{% include list.html %}"),
        ]),
        "assets/leaf.png",
    );
    let site = Site::new();
    import(&site, &source, &["--publish"]);
    assert_eq!(body(&site, "first"), "<img src='IMAGE'> [b](/blog/second)");
    assert_eq!(entry(&site, "first")["fields"]["title"], "No");
    assert_contains(entry(&site, "second"), "2024-03-01T15:00:00Z");
    let statuses = ["held", "idea", "later"].map(|name| entry(&site, name)["status"].take());
    assert_eq!(statuses, ["draft", "draft", "scheduled"]);
    let server = site.serve();
    assert_redirects(&server, "/tea/news/2024/02/01/first.html", "/blog/first").await;
    assert_redirects(&server, "/two", "/blog/second").await;
}

#[test]
fn a_zola_site() {
    let first =
        "+++\ntitle = 'First'\n[taxonomies]\ntags = ['Tea']\n[extra]\ncups = 2\n+++\n[me](@/blog/2024-02-01_first.md)";
    let site = Site::new();
    import(
        &site,
        &files([("config.toml", "base_url = 'https://old.invalid'"), ("content/blog/2024-02-01_first.md", first)]),
        &[],
    );
    let fields = entry(&site, "first")["fields"].take();
    assert_eq!(json!([fields["tags"], fields["cups"], fields["body"]]), json!([["Tea"], 2, "[me](/blog/first)"]));
}

#[test]
fn an_astro_site() {
    let first =
        "---\ntitle: First\npubDate: 'Jul 08 2022'\nheroImage: '../../assets/leaf.png'\n---\n![](~/assets/leaf.png)";
    let source =
        files([("astro.config.mjs", ""), ("src/content/blog/first.mdx", first), ("src/content/blog/_wip.md", "Soon")]);
    let site = Site::new();
    import(&site, &with_image(source, "src/assets/leaf.png"), &["--publish"]);
    assert_eq!(body(&site, "first"), "![](IMAGE)");
    assert_contains(entry(&site, "first"), "2022-07-08T00:00:00Z");
    assert_eq!(entry(&site, "wip")["status"], "draft");
}

#[test]
fn broken_front_matter_is_refused_with_its_file() {
    let site = Site::new();
    for (content, message) in
        [("---\ntitle: [a\n---\n", "`b.md` cannot be read"), ("---\ndate: 01/02/2024\n---\n", "the day or the month")]
    {
        write(&site.folder.path().join("old"), &files([("a.md", "Fine"), ("b.md", content)]));
        assert_contains(site.fails(&["import", "old"]), message);
    }
}

#[test]
fn two_folders_of_posts_keep_their_own_pictures() {
    let site = Site::new();
    for folder in ["tea", "coffee"] {
        let post = (format!("{folder}.md"), b"![](cover.png)".to_vec());
        write(&site.folder.path().join(folder), &vec![post, ("cover.png".into(), png())]);
        site.ok(&["import", folder]);
    }
    assert_ne!(entry(&site, "tea")["fields"]["body"], entry(&site, "coffee")["fields"]["body"]);
}
