//! What a site gathers beside its pages and posts, in proportion to them, and the values that cases refer to.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use daybook_commands::forms;
use daybook_domain::{
    content::FieldType,
    forms::{Control, Form, Input},
};
use daybook_tools::{Catalog, JsonObject, visitors::Post};
use futures_util::{StreamExt, stream};
use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use super::{cases::SAMPLES, client::Values};
use crate::{
    rig::Rig,
    site::{OWNER, PASSWORD, Page, Site, words},
};

const AT_A_TIME: usize = 64;
/// The challenge and the verifier are the example of RFC 7636.
const OAUTH_ASKING: &str = "response_type=code&redirect_uri=http://127.0.0.1/callback&code_challenge_method=S256\
    &code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const OAUTH_PROOF: &str =
    "redirect_uri=http://127.0.0.1/callback&code_verifier=dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";

/// Adds `count` of each sort of record, and publishes everything.
pub fn add(rig: &Rig, site: &Site, count: usize) -> Values {
    let mut values = Values::default();
    let of_pages = |part: fn(&Page) -> &String| site.pages.iter().map(part).cloned().collect::<Vec<_>>();
    values.set("page", spread(&of_pages(|page| &page.id)));
    values.set("slug", spread(&of_pages(|page| &page.slug)));
    values.set("root", spread(&of_pages(|page| &page.root)));
    values.set("section", spread(&of_pages(|page| &page.section)));
    values.set("heading", spread(&of_pages(|page| &page.heading)));
    values.set("png", (0..SAMPLES).map(|n| picture(count + n, 800)).collect());
    let fixed = [("email", OWNER), ("password", PASSWORD), ("asking", OAUTH_ASKING), ("proof", OAUTH_PROOF)];
    for (name, value) in fixed.into_iter().chain([("agent", &*site.token)]) {
        values.set(name, vec![value.to_owned()]);
    }
    site.with_catalog(rig, async |catalog| {
        let seq = || vec![catalog.log().state().seq.to_string()];
        values.set("beforeRecords", seq());
        let media = |n| json!({ "filename": format!("photo-{n}.png"), "alt": text(n, 4), "data": picture(n, 16) });
        values.set("media", spread(&call_each(catalog, count, "media_upload", "/id", media).await));
        let redirect = |n| json!({ "from": format!("/old-{n}"), "to": format!("/page-{n}") });
        call_each(catalog, count, "redirect_set", "/seq", redirect).await;
        let user = |n| json!({ "email": format!("user-{n}@example.test"), "role": "editor", "name": text(n, 2) });
        call_each(catalog, count, "user_invite", "/seq", user).await;
        let connector = |n| json!({ "label": format!("Agent {n}"), "preset": "designer" });
        call_each(catalog, count, "connector_create", "/seq", connector).await;

        let product = |n| json!({ "title": text(n, 3), "price": "5.20", "stock": 1_000, "status": "published" });
        let products = call_each(catalog, count.div_ceil(10), "commerce_set_product", "/productId", product).await;
        let order = |n: usize| {
            let items = json!([{ "productId": products[n % products.len()], "quantity": 2 }]);
            json!({ "email": format!("buyer-{n}@example.test"), "name": text(n, 2), "items": items })
        };
        values.set("order", spread(&call_each(catalog, count, "commerce_create_order", "/orderId", order).await));
        values.set("product", spread(&products));

        post_each(catalog, count, "messages", &products).await;
        let reviews = post_each(catalog, count, "reviews", &products).await;
        let approval = |n: usize| json!({ "reviewIds": [reviews[2 * n]], "status": "approved" });
        call_each(catalog, count / 2, "review_moderate", "/seq", approval).await;
        call_each(catalog, 1, "site_publish", "/seq", |_| json!({ "all": true })).await;
        values.set("built", seq());
    });
    values
}

/// One for each sample, far apart, and never the first, which a bystander edits.
fn spread(all: &[String]) -> Vec<String> {
    (1..=SAMPLES).map(|sample| all[sample * all.len() / (SAMPLES + 1)].clone()).collect()
}

fn text(seed: usize, count: usize) -> String {
    words(&mut StdRng::seed_from_u64(seed as u64), count)
}

/// A PNG in base64 that is like no other.
fn picture(n: usize, side: u32) -> String {
    let pixel = |x: u32, y: u32| image::Rgb([(n as u32 + x) as u8, ((n as u32 >> 8) + y) as u8, (x * y / 64) as u8]);
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_fn(side, side, pixel).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    BASE64_STANDARD.encode(bytes.into_inner())
}

/// Calls a tool as the owner, and yields one part of each result.
async fn call_each(
    catalog: &Catalog,
    count: usize,
    tool: &str,
    pointer: &str,
    arguments: impl Fn(usize) -> Value,
) -> Vec<String> {
    let call = async |n| {
        let result = catalog.call(&catalog.owner().await.unwrap(), tool, arguments(n)).await.unwrap();
        super::client::as_text(Value::Object(result).pointer(pointer).unwrap())
    };
    stream::iter(0..count).map(call).buffered(AT_A_TIME).collect().await
}

/// Stores visitors' posts without spending an allowance, and yields their ids.
async fn post_each(catalog: &Catalog, count: usize, collection: &str, products: &[String]) -> Vec<String> {
    let control = |(name, kind): (&str, FieldType)| Control {
        name: name.into(),
        input: Input::Typed(kind),
        is_required: true,
        min: None,
        max: None,
        min_length: None,
        max_length: None,
        pattern: None,
        message: None,
    };
    let asked = [("name", FieldType::Text), ("body", FieldType::LongText), ("rating", FieldType::Number)];
    let sent = |n: usize| {
        let entry = products[n % products.len()].parse().ok();
        let fields = format!("name={}&body={}&rating={}", text(n, 2), text(n, 40), 1 + n % 5);
        let form = Form { collection: collection.into(), entry, controls: asked.map(control).into() };
        (form, Post::parse(fields.as_bytes(), [127, 0, 0, 1].into()))
    };
    let (form, post) = sent(count);
    catalog.submit_form(&form, &post).await.unwrap();
    let store = async |n| {
        let ((form, post), state) = (sent(n), catalog.log().state());
        let answers = form
            .answers(
                &forms::ready_collection(&state.site, &form).unwrap().unwrap(),
                &jiff::tz::TimeZone::UTC,
                &post.fields,
            )
            .unwrap();
        let stored = catalog.commit_as_visitor("form", None, move |decision| {
            Ok(JsonObject::from_iter([("id".into(), json!(forms::submit(decision, &form, &answers)?))]))
        });
        super::client::as_text(&stored.await.unwrap()["id"])
    };
    stream::iter(0..count).map(store).buffered(AT_A_TIME).collect().await
}
