//! Media in S3, against as much of its API as one small file needs.

use std::{
    collections::BTreeMap,
    process::Command,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use axum::{
    Router,
    extract::{Path, State},
    http::header::{ETAG, LAST_MODIFIED},
    routing::get,
};
use bytes::Bytes;

use super::{back_up, path_of, picture};
use crate::harness::{Finished, Site};

#[derive(Default)]
struct Objects {
    by_name: Mutex<BTreeMap<String, Bytes>>,
    is_stalled: AtomicBool,
}

pub struct Bucket {
    url: String,
    objects: Arc<Objects>,
}

impl Bucket {
    /// It has a thread of its own, as the tests block theirs while a command runs.
    pub fn start() -> Bucket {
        let (listener, objects) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Objects>::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().route("/bucket", get(list)).route("/bucket/{*name}", get(read).put(write));
        let routes = routes.with_state(objects.clone());
        listener.set_nonblocking(true).unwrap();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), routes).await })
        });
        Bucket { url, objects }
    }

    pub fn command(&self, site: &Site, arguments: &[&str]) -> Command {
        let mut command = site.command(arguments);
        command.env("DAYBOOK_MEDIA_URL", "s3://bucket/site").env("AWS_ENDPOINT", &self.url);
        command.envs([("AWS_ALLOW_HTTP", "true"), ("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "key")]);
        command
    }

    /// From now on, a write gets no answer.
    pub fn stall(&self) {
        self.objects.is_stalled.store(true, SeqCst);
    }

    pub fn names(&self) -> Vec<String> {
        self.objects.by_name.lock().unwrap().keys().cloned().collect()
    }
}

async fn list(State(objects): State<Arc<Objects>>) -> String {
    let object = |(name, bytes): (&String, &Bytes)| {
        let modified = "<LastModified>2020-01-01T00:00:00Z</LastModified>";
        format!("<Contents><Key>{name}</Key><Size>{}</Size>{modified}</Contents>", bytes.len())
    };
    format!(
        "<ListBucketResult>{}</ListBucketResult>",
        String::from_iter(objects.by_name.lock().unwrap().iter().map(object))
    )
}

async fn read(State(objects): State<Arc<Objects>>, Path(name): Path<String>) -> impl axum::response::IntoResponse {
    (
        [(ETAG, "\"1\""), (LAST_MODIFIED, "Wed, 01 Jan 2020 00:00:00 GMT")],
        objects.by_name.lock().unwrap()[&name].clone(),
    )
}

async fn write(
    State(objects): State<Arc<Objects>>,
    Path(name): Path<String>,
    bytes: Bytes,
) -> impl axum::response::IntoResponse {
    objects.by_name.lock().unwrap().insert(name, bytes);
    if objects.is_stalled.load(SeqCst) {
        std::future::pending::<()>().await;
    }
    [(ETAG, "\"1\"")]
}

#[tokio::test]
async fn media_moves_from_a_folder_to_a_bucket_and_back() {
    let (first, second, third, bucket) = (Site::new(), Site::uninitialized(), Site::uninitialized(), Bucket::start());
    let image = path_of(&first.call("media_upload", picture()));
    Finished::of(&mut bucket.command(&second, &["restore", &back_up(&first).0]), "").ok();
    assert!(!second.data().join("media").exists() && bucket.names().len() == 2);

    bucket.objects.by_name.lock().unwrap().insert("site/notes.txt".into(), "Someone else's".into());
    Finished::of(&mut bucket.command(&second, &["backup", "site.daybook"]), "").ok();
    third.ok(&["restore", second.folder.path().join("site.daybook").to_str().unwrap()]);
    let (before, after) = (first.serve().get(&image).await, third.serve().get(&image).await);
    assert_eq!((after.status, after.body), (200, before.body));
}
