package templates

import "embed"

// Index holds the archive's index page. It adds to the report's base styles.
//
//go:embed index.html index.css
var Index embed.FS
