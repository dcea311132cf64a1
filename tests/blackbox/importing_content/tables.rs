use serde_json::{Value, json};

use super::{entry, import_file, refusal};
use crate::{
    harness::{Site, assert_contains},
    importing::count,
};

fn site_with_teas() -> Site {
    let site = Site::new();
    let fields = json!([
        { "name": "title", "type": "text" },
        { "name": "price", "type": "money", "currency": "EUR" },
        { "name": "picked", "type": "date", "label": "Day of harvest" },
        { "name": "organic", "type": "boolean" },
        { "name": "tags", "type": "multiSelect" },
        { "name": "notes", "type": "longText" },
        { "name": "extra", "type": "json" },
        { "name": "steps", "type": "repeater", "fields": [{ "name": "seconds", "type": "number" }] },
    ]);
    site.call("content_set_collection", json!({ "slug": "teas", "fields": fields }));
    site.call(
        "content_set_collection",
        json!({ "slug": "teas", "fields": [{ "name": "like", "type": "relation", "target": "teas" }] }),
    );
    site
}

fn exported(site: &Site, collection: &str) -> String {
    site.ok(&["export", "-", "--collection", collection])
}

fn add_awkward_teas(site: &Site) {
    let fields = json!({
        "title": "=1+1", "price": "-1.5", "picked": "2031-03-09", "organic": false, "tags": ["a, b", "@c"],
        "notes": "'=quoted\r\n\"twice\" ", "extra": { "n": [1] }, "steps": [{ "seconds": 1.234 }], "seoTitle": "+x",
    });
    site.call(
        "content_create_document",
        json!({ "collection": "teas", "slug": "sum", "fields": fields, "status": "published" }),
    );
    site.call(
        "content_create_document",
        json!({ "collection": "teas", "fields": { "title": "Plain", "notes": "" }, "status": "published" }),
    );
    site.call("content_set_document_fields", json!({ "documentId": "sum", "fields": { "like": "plain" } }));
}

#[test]
fn a_file_as_people_save_it_is_the_same_as_a_clean_one() {
    let site = site_with_teas();
    let clean =
        "title,price,picked,organic,tags\nSencha,1204.50,2024-02-01,true,\"green, hot\"\nAssam,3,2024-03-25,false,\n";
    assert_eq!(count(&import_file(&site, "teas.csv", clean, &[]), "entry", "added"), 2);
    let sencha = entry(&site, "sencha")["fields"].take();
    assert_eq!(
        json!([sencha["price"], sencha["picked"], sencha["tags"]]),
        json!(["1204.50", "2024-02-01", ["green", "hot"]])
    );

    let german = "\u{feff}Our teas;;;;\r\n;;;;\r\nTITLE;Price;Day of harvest;Organic;Tags\r\nSencha ;1.204,50 €;01.02.2024;ja;green, hot\r\n\r\nAssam;3,00 €;25.03.2024;nein;\r\nTotal;1.207,50 €;;;\r\n";
    let american =
        "title\tprice\tpicked\torganic\ttags\nSencha\t1,204.50\t2/1/2024\tYES\tgreen|hot\nAssam\t3\t3/25/2024\tNo\n";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(american.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for saved in [german.as_bytes(), &utf16] {
        let report = import_file(&site, "teas.csv", saved, &[]);
        assert_eq!((count(&report, "entry", "unchanged"), &report["runId"]), (2, &Value::Null), "{report}");
    }
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_with_its_row() {
    let site = site_with_teas();
    let dates = "title,picked\n\nSencha,01/02/2024\n";
    for (content, message) in [
        (dates.as_bytes(), "Row 3: “01/02/2024” under `picked` can start with the day or the month"),
        (b"title;price\r\nA;7\r\nSencha;1,234\r\n", "Row 3: “1,234” under `price` can be thousands or a decimal"),
        (b"title,price\nSencha,$5\n", "Row 2: “$5” under `price` is in USD"),
        (b"title,price\nA,1\nSencha,4,50\n", "Row 3 has more cells"),
        (b"title,price\n\"Sencha,1\nAssam,2\n", "Row 2 has a quote"),
        (b"title,price\nTh\xe9,1\n", "Line 2 of `teas.csv` is not UTF-8"),
        (b"Sencha,4.50\nAssam,3\n", "Row 1 holds values"),
    ] {
        assert_contains(refusal(&site, "teas.csv", content, &[]), message);
    }
    assert_eq!(site.call("content_list_documents", json!({ "collection": "teas" }))["total"], 0);
    import_file(&site, "teas.csv", dates, &["--date-order", "mdy"]);
    assert_eq!(entry(&site, "sencha")["fields"]["picked"], "2024-01-02");
}

#[test]
fn excels_old_encodings_and_day_counts_are_read() {
    let site = site_with_teas();
    let saved = b"title;price;picked\r\nTh\xe9;4,50 \x80;45376\r\n";
    assert_contains(refusal(&site, "teas.csv", saved, &[]), "--encoding windows-1252");
    assert_contains(import_file(&site, "teas.csv", saved, &["--encoding", "windows-1252"]), "count of days");
    let tea = entry(&site, "the")["fields"].take();
    assert_eq!(json!([tea["title"], tea["price"], tea["picked"]]), json!(["Thé", "4.50", "2024-03-25"]));
}

#[test]
fn a_new_collection_gets_types_that_lose_nothing() {
    let site = Site::new();
    let shops = "ID,Name,Area,Card,Release,Rent,Staff,Opened\n7,North,01234,12345678901234567890,1.1,€12.50,3,9 March 2031\n8,South,99999,2,1.10,€3,4,2031-04-01\n";
    import_file(&site, "shops.csv", shops, &[]);
    let expected = json!({
        "sourceId": "7", "name": "North", "area": "01234", "card": "12345678901234567890", "release": "1.1",
        "rent": "12.50", "staff": 3, "opened": "2031-03-09",
    });
    assert_eq!(entry(&site, "north")["fields"], expected);
    assert_eq!(import_file(&site, "shops.csv", shops, &[])["runId"], Value::Null);

    let things = r#"{"items": [{"title": "One", "serial": 123456789012345678901234, "size": {"w": 1}, "live": true}]}"#;
    import_file(&site, "things.json", things, &[]);
    let expected = json!({ "title": "One", "serial": "123456789012345678901234", "size": { "w": 1 }, "live": true });
    assert_eq!(entry(&site, "one")["fields"], expected);
}

#[test]
fn an_export_imports_back_without_a_change_and_into_another_site() {
    let site = site_with_teas();
    add_awkward_teas(&site);
    let csv = exported(&site, "teas");
    for cell in [r#","'=1+1",-1.50,"#, r#""''=quoted"#, r#""'+x""#] {
        assert_contains(&csv, cell);
    }
    site.ok(&["export", "out.json", "--collection", "teas"]);
    let json = std::fs::read_to_string(site.folder.path().join("out.json")).unwrap();
    let values = |site: &Site| {
        let mut fields = entry(site, "sum")["fields"].take();
        fields["like"] = entry(site, fields["like"].as_str().unwrap())["slug"].take();
        fields["steps"][0]["id"].take();
        fields
    };
    for (name, file) in [("teas.csv", &csv), ("teas.json", &json)] {
        let report = import_file(&site, name, file, &["--publish"]);
        assert_eq!((count(&report, "entry", "unchanged"), &report["runId"]), (2, &Value::Null), "{report}");

        let other = site_with_teas();
        import_file(&other, name, file, &["--publish"]);
        assert_eq!(values(&other), values(&site));
        assert_eq!(
            json!([entry(&other, "sum")["status"], entry(&other, "plain")["status"]]),
            json!(["draft", "published"])
        );
        assert_eq!(import_file(&other, name, file, &["--publish"])["runId"], Value::Null);
    }
}

#[test]
fn an_edited_export_updates_its_entries_but_not_over_newer_work() {
    let site = site_with_teas();
    add_awkward_teas(&site);
    let edited = exported(&site, "teas").replace("-1.50", "9").replace("\"Plain\"", "Simple");
    site.call("content_set_document_fields", json!({ "documentId": "plain", "fields": { "title": "Newer" } }));
    assert_contains(import_file(&site, "teas.csv", &edited, &[]), "changed after this file was exported");
    assert_eq!(entry(&site, "sum")["fields"]["price"], "9.00");
    assert_eq!(entry(&site, "plain")["fields"]["title"], "Newer");

    let by_slug = "slug,price\nplain,2\n";
    assert_contains(import_file(&site, "teas.csv", by_slug, &[]), "An entry with its slug is here already");
    import_file(&site, "teas.csv", by_slug, &["--overwrite"]);
    let plain = entry(&site, "plain")["fields"].take();
    assert_eq!(json!([plain["title"], plain["price"]]), json!(["Newer", "2.00"]));
}

#[tokio::test]
async fn a_download_follows_filters_and_rights_and_is_audited() {
    let site = site_with_teas();
    add_awkward_teas(&site);
    site.call(
        "content_set_collection",
        json!({ "slug": "notes", "records": true, "fields": [{ "name": "from", "type": "text" }] }),
    );
    site.call("content_create_document", json!({ "collection": "notes", "fields": { "from": "Ada" } }));
    let (server, reader, full) =
        (site.serve(), site.token(json!({ "label": "Reader", "preset": "read-only" })), site.agent());
    let client = server.client(&reader);
    let found = client.get(r#"/api/v1/export/teas?format=json&status=&where={"title":{"contains":"pla"}}"#).await;
    assert_eq!(found.json().as_array().unwrap().iter().map(|tea| &tea["slug"]).collect::<Vec<_>>(), ["plain"]);
    assert_contains(client.get("/api/v1/export/notes").await.refusal(403, "forbidden"), "records.read");
    assert_contains(server.client(&full).get("/api/v1/export/notes").await.text(), "Ada");
    let calls = site.events(&["--connector", &reader.id]);
    let outcomes: Vec<_> = calls.iter().filter(|call| call["tool"] == "export").map(|call| &call["outcome"]).collect();
    assert_eq!(outcomes, ["ok", "denied"]);
}
