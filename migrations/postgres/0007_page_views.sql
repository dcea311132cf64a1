-- Page views by day, in the site's time zone. `name` is a path or a referring host, or empty for a total.
CREATE TABLE page_views (
    tally TEXT NOT NULL,
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    views BIGINT NOT NULL,
    PRIMARY KEY (tally, day, name)
);
