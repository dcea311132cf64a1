<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
<id>https://cms.example.test/blog/feed.xml</id>
<title>Tea Room: Posts</title>
<updated>2027-01-02T12:26:52Z</updated>
<author><name>Tea Room</name></author>
<link rel="self" type="application/atom+xml" href="https://cms.example.test/blog/feed.xml"/>
<link rel="alternate" href="https://cms.example.test/"/>
<entry xml:base="https://cms.example.test/blog/green-tea">
<id>urn:uuid:01a2d65d-fa8c-2929-7ddc-f085e8023a21</id>
<title>Green tea</title>
<link rel="alternate" href="https://cms.example.test/blog/green-tea"/>
<published>2027-01-02T12:26:52Z</published>
<updated>2027-01-02T12:26:52Z</updated>
<category term="tea"/>
<category term="茶"/>
<content type="html">&lt;h1&gt;Brewing&lt;/h1&gt;
&lt;p&gt;Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Warm the pot, and wait. Pour at &lt;em&gt;eighty&lt;/em&gt; degrees.&lt;/p&gt;
&lt;table&gt;&lt;thead&gt;&lt;tr&gt;&lt;th&gt;Leaf&lt;/th&gt;&lt;th&gt;Minutes&lt;/th&gt;&lt;/tr&gt;&lt;/thead&gt;&lt;tbody&gt;
&lt;tr&gt;&lt;td&gt;Sencha&lt;/td&gt;&lt;td&gt;1&lt;/td&gt;&lt;/tr&gt;
&lt;/tbody&gt;&lt;/table&gt;
</content>
</entry>
</feed>
