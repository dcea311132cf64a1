-- Finds the calls of one tool without reading the others. No envelope, however damaged, makes the expression fail:
-- `verify` has to open such a log in order to report it.
CREATE INDEX events_by_tool ON events (left(split_part(split_part(envelope, '"tool":"', 2), '"', 1), 200), seq);
