//! Works out what an uploaded file is, and makes it safe and quick to serve.
