-- Finds the calls of one tool without reading the others.
CREATE INDEX events_by_tool ON events ((envelope::json ->> 'tool'), seq);
