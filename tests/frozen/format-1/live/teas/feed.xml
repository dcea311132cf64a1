<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
<id>https://cms.example.test/teas/feed.xml</id>
<title>Tea Room: teas</title>
<updated>2027-01-02T12:26:52Z</updated>
<author><name>Tea Room</name></author>
<link rel="self" type="application/atom+xml" href="https://cms.example.test/teas/feed.xml"/>
<link rel="alternate" href="https://cms.example.test/"/>
<entry xml:base="https://cms.example.test/teas/oolong">
<id>urn:uuid:01a2d65d-fa9d-d275-458a-5048fb59d7b8</id>
<title>Oolong</title>
<link rel="alternate" href="https://cms.example.test/teas/oolong"/>
<published>2027-01-02T12:26:52Z</published>
<updated>2027-01-02T12:26:52Z</updated>
<category term="a"/>
<category term="b"/>
<content type="html">&lt;p&gt;&lt;em&gt;Rolled&lt;/em&gt;&lt;/p&gt;
</content>
</entry>
</feed>
