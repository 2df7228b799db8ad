"""A website: what it lists in sitemaps or llms.txt, or else a crawl."""
