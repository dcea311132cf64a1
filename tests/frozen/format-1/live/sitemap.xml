<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">
<url><loc>https://cms.example.test/about</loc><lastmod>2027-01-02T12:26:53Z</lastmod><xhtml:link rel="alternate" hreflang="en" href="https://cms.example.test/about"/><xhtml:link rel="alternate" hreflang="x-default" href="https://cms.example.test/about"/><xhtml:link rel="alternate" hreflang="de" href="https://cms.example.test/de/ueber-uns"/></url>
<url><loc>https://cms.example.test/de/ueber-uns</loc><lastmod>2027-01-02T12:26:53Z</lastmod><xhtml:link rel="alternate" hreflang="en" href="https://cms.example.test/about"/><xhtml:link rel="alternate" hreflang="x-default" href="https://cms.example.test/about"/><xhtml:link rel="alternate" hreflang="de" href="https://cms.example.test/de/ueber-uns"/></url>
<url><loc>https://cms.example.test/</loc><lastmod>2027-01-02T12:26:53Z</lastmod></url>
<url><loc>https://cms.example.test/soon</loc><lastmod>2027-01-02T12:26:56Z</lastmod></url>
<url><loc>https://cms.example.test/blog/green-tea</loc><lastmod>2027-01-02T12:26:52Z</lastmod></url>
<url><loc>https://cms.example.test/blog/tag/tea</loc><lastmod>2027-01-02T12:26:52Z</lastmod></url>
<url><loc>https://cms.example.test/blog/tag/%E8%8C%B6</loc><lastmod>2027-01-02T12:26:52Z</lastmod></url>
<url><loc>https://cms.example.test/shop/teapot</loc><lastmod>2027-01-02T12:26:52Z</lastmod></url>
<url><loc>https://cms.example.test/teas/oolong</loc><lastmod>2027-01-02T12:26:52Z</lastmod></url>
</urlset>
