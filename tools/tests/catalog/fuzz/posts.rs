//! Forms as authors write them, and what anyone can post to one.

use daybook_commands::html::{Context, Fragment};
use daybook_domain::{Code, SiteUrl};
use daybook_projections::{
    forms::{FormOnPage, POST_QUERY},
    live_site::LiveSite,
};
use daybook_tools::{forms::Unsent, visitors::Post};
use serde_json::json;

use super::{Mutator, assert_many_were_taken, attempt};
use crate::harness::{TestSite, URL};

const CASES: u64 = 60;
const POSTS_EACH: u64 = 4;

#[tokio::test]
async fn forms_and_their_posts() {
    let controls = "<input name=a required minlength=2 pattern='[a-z]+'><input name=n type=number min=1 max=9>\
        <label><input name=c type=checkbox value=x>X</label><select name=s multiple><option>p<option value=q>Q</select>\
        <textarea name=t>\nHi</textarea><input name=d type=date min=2020-01-01><input name=e type=email><button>Go</button>";
    let tags =
        "<¦>¦ name=a¦ readonly¦ disabled¦ type=radio¦ type=hidden¦</select>¦</textarea>¦<option>¦<svg>¦</form>¦(¦[¦{2,";
    let sent = ["a=tea&n=3&c=x&s=p&s=q&t=Hello%0D%0A&d=2031-03-09&e=ada@example.test", "a=tea"];
    let pieces = "&¦=¦&a=¦&t=¦&n=¦.¦-¦e¦@¦%00¦%0A¦</textarea><script>go()</script>¦\" onfocus=go() x=\"¦{{ a }}";
    let mut posts = Mutator::new(sent, pieces).bytes(CASES * POSTS_EACH).zip(0u32..);
    let (site, live, mut taken) = (TestSite::new().await, LiveSite::new(), 0);
    for (number, controls) in Mutator::new([controls], tags).texts(CASES).enumerate() {
        let html = format!("<form data-collection=answers-{number}>{controls}</form>");
        let (owner, add) = (site.owner(), json!({ "title": format!("P{number}"), "html": html }));
        let Some(page) = attempt(&owner, "site_add_page", add).await else { continue };
        attempt(&owner, "site_publish", json!({ "documentIds": [page["pageId"]] })).await;
        let served = live.get(&site.catalog.log().state(), &SiteUrl::new(URL), &format!("/p{number}")).identity();
        let served = std::str::from_utf8(&served).unwrap();
        let key = served.split_once(POST_QUERY).and_then(|(_, rest)| Some(rest.split_once('#')?.0));
        let Some(found) = key.and_then(|key| FormOnPage::find(served, key)) else { continue };
        for (body, sender) in posts.by_ref().take(POSTS_EACH as usize) {
            // Each from another address, which has its own allowance.
            let post = Post::parse(&body, std::net::Ipv4Addr::from_bits(sender).into());
            let reply = match site.catalog.submit_form(&found.form, &post).await {
                Ok(()) => {
                    taken += 1;
                    found.with_thanks()
                }
                Err(Unsent::Mistakes(mistakes)) => found.with_mistakes(Some(&post.fields), &mistakes),
                Err(Unsent::Refused(refusal)) => {
                    assert_ne!(refusal.code, Code::Unavailable, "{html:?} {:?}: {refusal}", post.fields);
                    continue;
                }
            };
            let warnings = Fragment::parse(&reply, Context::IMPORTED).unwrap().warnings;
            let removal = warnings.iter().find(|warning| warning.starts_with("Removed"));
            assert_eq!(removal, None, "{html:?} answers {:?} with {reply:?}", post.fields);
        }
    }
    assert_many_were_taken(taken, CASES);
    site.finish().await;
}
