-- Finds the calls of one tool without reading the others. No envelope, however damaged, makes the expression fail:
-- `verify` has to open such a log in order to report it.
CREATE INDEX events_by_tool ON events (CASE WHEN json_valid(envelope) THEN envelope ->> 'tool' END);
