"""Episodes, procedures and links from Markdown notes."""
