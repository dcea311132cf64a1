<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
<id>https://cms.example.test/shop/feed.xml</id>
<title>Tea Room: Products</title>
<updated>2027-01-02T12:26:52Z</updated>
<author><name>Tea Room</name></author>
<link rel="self" type="application/atom+xml" href="https://cms.example.test/shop/feed.xml"/>
<link rel="alternate" href="https://cms.example.test/"/>
<entry xml:base="https://cms.example.test/shop/teapot">
<id>urn:uuid:01a2d65d-faad-84e1-f022-6bb0517b9083</id>
<title>Teapot</title>
<link rel="alternate" href="https://cms.example.test/shop/teapot"/>
<published>2027-01-02T12:26:52Z</published>
<updated>2027-01-02T12:26:52Z</updated>
</entry>
</feed>
